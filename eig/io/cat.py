"""CAT XML, the format of ECB+, EventStoryLine and Causal-TimeBank."""

import logging
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath
from typing import Any

from eig.document import Document, Event, Relation, Span
from eig.errors import InputError, located
from eig.io.timelinks import plot_relation, temporal_relation
from eig.io.tokens import lay_out

logger = logging.getLogger(__name__)


@dataclass
class CatFile:
    """A document, with what a corpus needs to join it to its other files."""

    document: Document
    event_at: dict[tuple[str, ...], str]  # token ids -> event id
    sentence_numbers: list[str]  # the file's own number for each of the document's sentences
    dangling_links: int  # causal links with an end that is no event


def parse_cat(root: Any, place: str, *, skip_url: bool = False) -> CatFile:
    """Read a ``<Document>`` element. With ``skip_url``, a web address in place of the first sentence is left out."""
    with located(place):
        sentences = [list(row) for _, row in groupby(root.iter("token"), lambda token: token.get("sentence"))]
        if not sentences:
            raise InputError("holds no <token> element, so it is not CAT XML")
        if skip_url and (sentences[0][0].text or "").lower().startswith(("http", "www")):
            sentences = sentences[1:]
        layout = lay_out([(token.text or "").strip() or "_" for token in row] for row in sentences)
        span_of = {
            _id(token): span
            for row, spans in zip(sentences, layout.tokens, strict=True)
            for token, span in zip(row, spans, strict=True)
        }
        name = PurePath(place).name.split(".xml")[0]
        events, event_at = _events(root, span_of, _chains(root, name))
        relations, dangling = _relations(root, {event.id for event in events})
        document = Document(id=name, text=layout.text, sentences=layout.sentences, events=events, relations=relations)
    return CatFile(document, event_at, [row[0].get("sentence") for row in sentences], dangling)


def cat_document(root: Any, place: str) -> Document:
    file = parse_cat(root, place)
    if file.dangling_links:
        logger.warning("%s: dropped %d causal link(s) with an end that is no event", place, file.dangling_links)
    return file.document


def _id(element: Any) -> str:
    return element.get("t_id") or element.get("m_id") or element.get("r_id") or element.get("id") or ""


def _chains(root: Any, name: str) -> dict[str, str]:
    chains = {}
    for link in root.iter("INTRA_DOC_COREF", "CROSS_DOC_COREF"):
        shared = link.get("note") if link.tag == "CROSS_DOC_COREF" else None
        for source in link.iter("source"):
            chains[_id(source)] = shared or f"{name}:r{_id(link)}"
    return chains


def _events(
    root: Any, span_of: dict[str, Span], chains: dict[str, str]
) -> tuple[list[Event], dict[tuple[str, ...], str]]:
    events, event_at = [], {}
    for markable in root.iterfind("Markables/*"):
        anchors = [_id(anchor) for anchor in markable.iter("token_anchor")]
        if not anchors or not markable.tag.startswith(("ACTION", "NEG_ACTION", "EVENT")):
            continue
        if unknown := [anchor for anchor in anchors if anchor not in span_of]:
            raise InputError(f"line {markable.sourceline}: the token {unknown[0]!r} does not exist")
        anchors.sort(key=span_of.__getitem__)
        pieces = _joined([span_of[anchor] for anchor in anchors])
        event_at[tuple(anchors)] = _id(markable)
        events.append(
            Event(
                id=_id(markable),
                start=pieces[0][0],
                end=pieces[-1][1],
                spans=pieces if len(pieces) > 1 else None,
                kind=markable.get("class") or markable.tag,
                chain=chains.get(_id(markable)),
                central=markable.get("climaxEvent", "").upper() == "TRUE" or None,
            )
        )
    return sorted(events, key=lambda event: (event.start, event.end)), event_at


def _joined(tokens: list[Span]) -> list[Span]:
    pieces = tokens[:1]
    for start, end in tokens[1:]:
        if start <= pieces[-1][1] + 1:
            pieces[-1] = (pieces[-1][0], end)
        else:
            pieces.append((start, end))
    return pieces


def _relations(root: Any, events: set[str]) -> tuple[list[Relation], int]:
    relations, dangling = [], 0
    for link in root.iter("PLOT_LINK", "CLINK", "TLINK"):
        source, target = ("" if end is None else _id(end) for end in (link.find("source"), link.find("target")))
        if source == target or not {source, target} <= events:
            dangling += link.tag != "TLINK"
        elif link.tag == "CLINK":
            relations.append(Relation(source=source, target=target))
        else:
            relate = plot_relation if link.tag == "PLOT_LINK" else temporal_relation
            relations.append(relate(source, target, link.get("relType", "")))
    return relations, dangling
