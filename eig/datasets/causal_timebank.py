"""Causal-TimeBank (Mirza, Sprugnoli, Tonelli and Speranza 2014)."""

import io
import logging
import zipfile
from pathlib import Path
from typing import Any

from eig.datasets.archive import Archive
from eig.datasets.document_dataset import DocumentDataset, Root
from eig.datasets.splits import Fold, cross_validation
from eig.document import Document
from eig.graph import GraphBuilder
from eig.io.cat import parse_cat
from eig.io.decoding import parse_xml

logger = logging.getLogger(__name__)

ARCHIVE = Archive(
    "paramitamirza/Causal-TimeBank",
    "43b593a6bb0dde2dc2e4da7a07bb174f2f7c06ad",
    r"Causal-TimeBank-CAT\.zip",
    "f0413735490e780d1d9a68bc4bb5ec5bc2e3c7e4989edc506fa51d634c301da3",
)


def read_causal_timebank(folder: Path | None = None) -> tuple[list[Document], int]:
    """The documents, and the number of links that had an end which is no event."""
    (inner,) = ARCHIVE.read(folder).values()
    with zipfile.ZipFile(io.BytesIO(inner)) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".xml"))
        files = [parse_cat(parse_xml(archive.read(name), name), name) for name in names]
    if dropped := sum(file.dangling_links for file in files):
        logger.warning("Causal-TimeBank: dropped %d links with an end that is no event", dropped)
    return [file.document for file in files], dropped


class CausalTimeBank(DocumentDataset):
    """183 news articles with explicit causal links. ``datasets/causal-timebank.md`` is its card.

    Args:
        root: The folder for the download and the cache.
        options: As for :class:`DocumentDataset`. By default, candidates are the pairs within a sentence.
    """

    def __init__(self, root: Root, **options: Any) -> None:
        documents, self.dropped_links = read_causal_timebank(Path(root, "raw"))
        super().__init__(root, documents, **{"builder": GraphBuilder(candidates="sentence"), **options})

    def folds(self) -> list[Fold]:
        """Ten folds of shuffled documents, each with the next fold as its dev set."""
        return cross_validation(self.documents, "shared-topics", 10)
