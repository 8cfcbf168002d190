"""Inferences about what happened before and after an event."""

from coref.inferences.annotation import add_inferences
from coref.inferences.choice import open_generator
from coref.inferences.generator import Generator, Target

__all__ = ["Generator", "Target", "add_inferences", "open_generator"]
