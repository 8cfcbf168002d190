"""The causal graph of a story, across its documents."""

from eig.story.graph import story_graph
from eig.story.questions import why

__all__ = ["story_graph", "why"]
