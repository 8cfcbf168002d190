"""Find which events in a text cause which, and which mentions are the same event."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eig.document import Document, Event, Relation
from eig.errors import InputError

if TYPE_CHECKING:
    from eig.pipeline import Pipeline

__version__ = "0.1.0"
__all__ = ["Document", "Event", "InputError", "Pipeline", "Relation"]


def __getattr__(name: str) -> Any:
    # On demand, so that `eig --help` does not wait for torch.
    if name == "Pipeline":
        return import_module("eig.pipeline").Pipeline
    raise AttributeError(f"module 'eig' has no attribute {name!r}")
