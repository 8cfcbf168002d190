"""ECB+ (Cybulska and Vossen 2014)."""

import csv
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any, Literal

from eig.datasets.archive import Archive
from eig.datasets.document_dataset import DocumentDataset, Root
from eig.document import Document, by_topic
from eig.errors import InputError
from eig.graph.mentions import MentionGraphBuilder
from eig.io.cat import CatFile, parse_cat
from eig.io.decoding import parse_xml
from eig.text import natural_order

ARCHIVE = Archive(
    "tommasoc80/EventStoryLine",
    "46edefee5e82e0917b823abe0a18bf8c7770f15c",
    r"ECB\+_LREC2014/(ECB\+/.*\.xml|ECBplus_coreference_sentences\.csv)",
    "5e0b624e903b5855631bf9703d1758a74c5b31995b45c39f9dc0152f475398dd",
)
DEV_TOPICS = ("2", "5", "12", "18", "21", "23", "34", "35")
TEST_TOPICS = tuple(map(str, range(36, 46)))


def split_of(topic: str | None) -> str:
    return "dev" if topic in DEV_TOPICS else "test" if topic in TEST_TOPICS else "train"


def parse_article(path: str, data: bytes) -> CatFile:
    """A file of ECB+ or EventStoryLine, without the web address that would give its story away."""
    article = parse_cat(parse_xml(data, path), path, skip_url=True)
    article.document.topic = PurePath(path).parent.name
    return article


def chain_or_own(document: Document, chains: Sequence[str | None]) -> Document:
    """An event that is in no chain is known to be alone, so it gets a chain of its own."""
    pairs = zip(document.events or (), chains, strict=True)
    return document.with_chains(chain or f"{document.id}:m{event.id}" for event, chain in pairs)


def read_ecb_plus(folder: Path | None = None) -> list[Document]:
    """The documents, with the events of the sentences whose coreference was checked."""
    files = ARCHIVE.read(folder)
    checked: dict[str, set[str]] = {}
    for row in csv.DictReader(files["ECB+_LREC2014/ECBplus_coreference_sentences.csv"].decode().splitlines()):
        checked.setdefault(f"{row['Topic']}_{row['File']}", set()).add(row["Sentence Number"].strip())
    documents = []
    for path in sorted((path for path in files if PurePath(path).stem in checked), key=natural_order):
        article = parse_article(path, files[path])
        document = article.document
        kept = [at for at, number in enumerate(article.sentence_numbers) if number in checked[document.id]]
        spans = [span for at, span in enumerate(document.sentences or ()) if at in kept]
        events = [each for each in document.events or () if any(a <= each.start < b for a, b in spans)]
        document = document.replace(events=events, annotated=kept, relations=None)
        documents.append(chain_or_own(document, [event.chain for event in events]))
    return documents


class ECBPlus(DocumentDataset):
    """ECB+ as one mention-pair graph a topic. ``datasets/ecb-plus.md`` is its card.

    A topic has up to a few hundred mentions and tens of millions of E1 edges: pass ``e1=False`` unless
    you need the list.

    Args:
        root: The folder for the download and the cache.
        split: ``"train"``, ``"dev"``, ``"test"``, or ``None`` for all topics.
        options: As for :class:`DocumentDataset`. ``builder`` takes a topic's documents.
    """

    def __init__(self, root: Root, split: Literal["train", "dev", "test"] | None = None, **options: Any) -> None:
        if split not in ("train", "dev", "test", None):
            raise InputError(f"ECB+ has the splits train, dev and test, not {split!r}")
        documents = [each for each in read_ecb_plus(Path(root, "raw")) if split in (None, split_of(each.topic))]
        super().__init__(root, documents, **{"builder": MentionGraphBuilder(), **options})

    @property
    def documents(self) -> list[Document]:
        topics = self._units
        return [document for index in self.indices() for document in topics[index]]

    @property
    def _units(self) -> list[list[Document]]:
        return list(by_topic(self._documents).values())
