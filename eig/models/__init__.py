"""CHEER and the event detector."""

from eig.models.explanation import HomogeneousView
from eig.models.linker import Linker

__all__ = ["HomogeneousView", "Linker"]
