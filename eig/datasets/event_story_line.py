"""EventStoryLine (Caselli and Vossen 2017; v1.5 by Caselli and Inel 2018)."""

import logging
import re
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, Literal

from eig.datasets import ecb_plus
from eig.datasets.document_dataset import DocumentDataset, Root
from eig.datasets.splits import Fold, Protocol, cross_validation
from eig.document import Document, Relation
from eig.errors import InputError
from eig.io.cat import CatFile
from eig.io.timelinks import plot_relation
from eig.text import natural_order

logger = logging.getLogger(__name__)

DEV_TOPICS = ("37", "41")
LITERATURE_SKIPS = tuple(
    f"{prefix}_{kind}"
    for prefix in ("ACTION", "NEG_ACTION")
    for kind in ("ASPECTUAL", "CAUSATIVE", "PERCEPTION", "REPORTING")
)
_CHECKSUMS = {
    "0.9": "1c0ab936973ebf01e470af9189f5326c2de45085ab22a49f856f12b798b9ca69",
    "1.5": "18d37fdf9cc9fee4b44d743f979ab1d35a815af77a6dd0bbe93320bf69146ca2",
}


def read_event_story_line(
    folder: Path | None = None, version: str = "0.9", *, extended: bool = True
) -> tuple[list[Document], int]:
    """The documents, and the number of links that had an end which is no event.

    The links are the evaluation's, which were extended along chains, or else the XML's own.
    """
    if version not in _CHECKSUMS:
        raise InputError(f"EventStoryLine has the versions 0.9 and 1.5, not {version!r}")
    link_folder = f"evaluation_format/full_corpus/v{version}/event_mentions_extended"
    pattern = rf"({re.escape(f'annotated_data/v{version}')}|{re.escape(link_folder)})/\d+/.*\.(xml|tab)"
    files = replace(ecb_plus.ARCHIVE, pattern=pattern, sha256=_CHECKSUMS[version]).read(folder)
    ecb_files = {PurePath(path).stem: data for path, data in ecb_plus.ARCHIVE.read(folder).items()}
    documents, dropped = [], 0
    for path in sorted((path for path in files if path.endswith(".xml")), key=natural_order):
        article = ecb_plus.parse_article(path, files[path])
        document = _with_chains(article, ecb_plus.parse_article(path, ecb_files[article.document.id]))
        dangling = article.dangling_links
        if extended:
            table = files.get(f"{link_folder}/{document.topic}/{document.id}.tab", b"").decode()
            links, dangling = _links(table, article)
            document = document.with_links(links)
        documents.append(document)
        dropped += dangling
    if dropped:
        logger.warning("EventStoryLine v%s: dropped %d links with an end that is no event", version, dropped)
    return documents, dropped


def _with_chains(article: CatFile, ecb: CatFile) -> Document:
    """Chains come from the ECB+ file of the same name; a climax makes its whole chain central."""
    ecb_chain = {event.id: event.chain for event in ecb.document.events or ()}
    chain = {event: ecb_chain.get(ecb.event_at.get(tokens, "")) for tokens, event in article.event_at.items()}
    document = article.document
    events = ecb_plus.chain_or_own(document, [chain[each.id] for each in document.events or ()]).events or []
    climaxes = {event.chain for event in events if event.central}
    events = [event.replace(central=event.chain in climaxes) for event in events]
    annotated = [
        number
        for number, (start, end) in enumerate(document.sentences or ())
        if any(start <= event.start < end for event in events)
    ]
    return document.replace(events=events, annotated=annotated)


def _links(table: str, article: CatFile) -> tuple[list[Relation], int]:
    rows = [line.split("\t") for line in table.splitlines()]
    links = []
    for *ends, label in rows:
        source, target = (article.event_at.get(tuple(end.split("_"))) for end in ends)
        if source and target:
            links.append(plot_relation(source, target, label))
    return links, len(rows) - len(links)


class EventStoryLine(DocumentDataset):
    """258 news articles on 22 topics, with causal links. ``datasets/event-story-line.md`` is its card.

    Args:
        root: The folder for the download and the cache.
        version: ``"0.9"``, which the literature uses, or ``"1.5"``.
        options: As for :class:`DocumentDataset`.
    """

    #: The event kinds that published results leave out: pass them as a builder's ``skip_kinds``.
    LITERATURE_SKIPS = LITERATURE_SKIPS

    def __init__(self, root: Root, version: Literal["0.9", "1.5"] = "0.9", **options: Any) -> None:
        documents, self.dropped_links = read_event_story_line(Path(root, "raw"), version)
        super().__init__(root, documents, **options)

    def folds(self, protocol: Protocol = "unseen-topics") -> list[Fold]:
        """Five folds, each with topics 37 and 41 as its dev set."""
        return cross_validation(self.documents, protocol, 5, DEV_TOPICS)
