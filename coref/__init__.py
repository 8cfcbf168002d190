"""Cross-document event coreference with before/after inferences (Ravi et al., EACL 2023)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coref.resolver import Resolver

__all__ = ["Resolver"]


def __getattr__(name: str) -> Any:
    # On demand, so that scoring does not wait for torch.
    if name == "Resolver":
        return import_module("coref.resolver").Resolver
    raise AttributeError(f"module 'coref' has no attribute {name!r}")
