"""Layers."""

from eig.nn.eig_conv import EIGConv
from eig.nn.topology import Topology

__all__ = ["EIGConv", "Topology"]
