"""Edge types in configs and model folders."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from pydantic import InstanceOf, PlainSerializer, PositiveInt

from eig.errors import InputError
from eig.graph.builder import GraphBuilder
from eig.graph.edge_type import EdgeType
from eig.graph.edge_types import BUILT_IN, CHEER_EDGES, resolve
from eig.settings import Settings

EdgeTypes = tuple[Annotated[str | InstanceOf[EdgeType], PlainSerializer(lambda each: getattr(each, "name", each))], ...]


class GraphConfig(Settings):
    edge_types: EdgeTypes = CHEER_EDGES
    candidates: Literal["all", "sentence"] = "all"
    reach: PositiveInt | None = 100
    skip_kinds: tuple[str, ...] = ()

    def builder(self) -> GraphBuilder:
        return GraphBuilder(self.edge_types, candidates=self.candidates, reach=self.reach, skip_kinds=self.skip_kinds)


def restore(saved: EdgeTypes, names: Sequence[str], supplied: Iterable[EdgeType | str]) -> tuple[EdgeType, ...]:
    """The edge types of a saved model. Its own come from the caller, never from a path in its folder."""
    known = BUILT_IN | {edge_type.name: edge_type for edge_type in resolve(supplied)}
    for entry, name in zip(saved, names, strict=True):
        if name not in known:
            path = entry if ":" in str(entry) else "module:NAME"
            raise InputError(f"this model needs the edge type {name!r}; if you trust its code, pass --edge-type {path}")
    return tuple(known[name] for name in names)
