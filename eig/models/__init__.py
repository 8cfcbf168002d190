"""CHEER, the event detector, and the folders that store models."""

from eig.models.explanation import HomogeneousView
from eig.models.linker import Linker

__all__ = ["HomogeneousView", "Linker"]
