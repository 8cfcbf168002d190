"""Documents as event interaction graphs."""

from eig.graph.builder import GraphBuilder
from eig.graph.edge_type import EdgeType
from eig.graph.mentions import MentionGraphBuilder

__all__ = ["EdgeType", "GraphBuilder", "MentionGraphBuilder"]
