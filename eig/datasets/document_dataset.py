"""The dataset of any documents."""

import logging
import os
import pickle
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch
from torch_geometric.data import HeteroData, InMemoryDataset

from eig import __version__
from eig.datasets.fingerprint import fingerprint
from eig.datasets.statistics import statistics
from eig.document import Document
from eig.errors import InputError
from eig.graph import GraphBuilder
from eig.graph.pairs import with_e1
from eig.io import read
from eig.storage import digest, write_saved

logger = logging.getLogger(__name__)

Transform = Callable[[HeteroData], HeteroData]
Root = str | os.PathLike[str]


class DocumentDataset(InMemoryDataset):
    """One :class:`HeteroData` graph a document.

    The cache is keyed on the documents, the builder and ``pre_transform``, code included.

    Args:
        root: The folder for the cache.
        documents: Documents, or the path of a file or folder in any readable format.
        builder: Chooses candidate pairs and edge types.
        e1: Whether a graph that is taken has its E1 list. Without it, E1 is implied by the pairs.
        transform: Applied to a graph each time it is taken.
        pre_transform: Applied once, before caching, to the graph with its E1 list.
        force_reload: Build the graphs again.
    """

    dropped_links = 0

    def __init__(
        self,
        root: Root,
        documents: Iterable[Document] | Root,
        *,
        builder: Callable[..., HeteroData] | None = None,
        e1: bool = True,
        transform: Transform | None = None,
        pre_transform: Transform | None = None,
        force_reload: bool = False,
    ) -> None:
        self._documents = list(read(documents) if isinstance(documents, str | os.PathLike) else documents)
        if not self._documents:
            raise InputError("a dataset needs at least one document")
        self.builder = builder or GraphBuilder()
        self.e1 = e1
        # PyG's own processing step is left out: it warns about a changed pre_transform where we rebuild.
        super().__init__(os.fspath(root), transform, pre_transform, log=False)
        path = self.processed_paths[0]
        if not force_reload and Path(path).exists():
            try:
                self.load(path)
                return
            except (pickle.UnpicklingError, RuntimeError, EOFError, ValueError, OSError):
                logger.warning("%s is damaged, and is built again", path)
        self.save([self._graph(unit) for unit in self._units], path)
        self.load(path)

    @property
    def documents(self) -> list[Document]:
        """The documents behind the graphs, in their order."""
        return [self._documents[index] for index in self.indices()]

    def statistics(self) -> dict[str, int]:
        """Counts of documents, events, chains and links, with the links that the reader had to drop."""
        return statistics(self.documents) | {"dropped_links": self.dropped_links}

    def get(self, idx: int) -> HeteroData:
        graph = super().get(idx)
        return with_e1(graph) if self.e1 else graph

    @cached_property
    def processed_file_names(self) -> list[str]:
        contents = [document.model_dump_json() for document in self._documents]
        return [f"{digest(__version__, contents, fingerprint(self.builder, self.pre_transform))[:32]}.pt"]

    @classmethod
    def save(cls, data_list: Sequence[HeteroData], path: str) -> None:
        data, slices = cls.collate(data_list)
        write_saved(Path(path), partial(torch.save, (data.to_dict(), slices)))

    def load(self, path: str, data_cls: type = HeteroData) -> None:
        stores, self.slices = torch.load(path, weights_only=True)
        self.data = HeteroData.from_dict(stores)

    @property
    def _units(self) -> Sequence[Any]:
        """What the builder takes, once for each graph."""
        return self._documents

    def _graph(self, unit: Any) -> HeteroData:
        if self.pre_transform is None:
            return self.builder(unit, e1=False)
        return self.pre_transform(self.builder(unit, e1=True))  # it may edit E1, so the list is stored
