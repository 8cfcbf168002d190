"""MAVEN-ERE's JSONL, written from the corpus's description."""

import json
from collections.abc import Iterable, Iterator
from itertools import product
from typing import TextIO

from pydantic import BaseModel, ConfigDict, ValidationError

from eig.document import BEFORE, CAUSAL, OVERLAP, Document, Event, Relation
from eig.errors import InputError, located
from eig.io.jsonl import records
from eig.io.tokens import Layout, lay_out

TEMPORAL_LABELS = ("BEFORE", "OVERLAP", "CONTAINS", "SIMULTANEOUS", "ENDS-ON", "BEGINS-ON")


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Mention(_Record):
    id: str
    sent_id: int
    offset: tuple[int, int]
    type: str | None = None


class _Event(_Record):
    id: str
    type: str | None = None
    mention: list[_Mention]


class _Shape(_Record):
    tokens: list[list[str]]
    text: None = None


class _Line(_Shape):
    id: str
    title: str | None = None
    events: list[_Event] | None = None
    event_mentions: list[_Mention] = []
    temporal_relations: dict[str, list[tuple[str, str]]] = {}
    causal_relations: dict[str, list[tuple[str, str]]] = {}
    subevent_relations: list[tuple[str, str]] = []


def is_maven(line: str) -> bool:
    try:
        return bool(_Shape.model_validate_json(line))
    except ValidationError:
        return False


def parse_maven(lines: Iterable[str], place: str) -> Iterator[Document]:
    for line_place, line in records(lines, place):
        with located(line_place):
            document = _document(_Line.model_validate_json(line))
        yield document


def _document(line: _Line) -> Document:
    layout = lay_out(line.tokens)
    events = [_event(mention, layout, None, mention.type) for mention in line.event_mentions]
    events += [_event(m, layout, f"{line.id}:{each.id}", each.type) for each in line.events or () for m in each.mention]
    mentions = {each.id: [mention.id for mention in each.mention] for each in line.events or ()}
    causal = [ends for links in line.causal_relations.values() for ends in links]
    if unknown := [end for ends in causal for end in ends if end not in mentions]:
        raise InputError(f"a causal relation names the event {unknown[0]!r}, which does not exist")
    typed = [(CAUSAL, causal), ("subevent", line.subevent_relations)]
    typed += [(BEFORE if label == "BEFORE" else OVERLAP, links) for label, links in line.temporal_relations.items()]
    relations = [
        Relation(type=kind, source=source, target=target)
        for kind, links in typed
        for head, tail in links
        for source, target in product(mentions.get(head, ()), mentions.get(tail, ()))  # none for a time
        if source != target
    ]
    return Document.model_validate(
        {
            **line.model_dump(include={"id", "title"}, exclude_none=True),
            "text": layout.text,
            "sentences": layout.sentences,
            "events": sorted(events, key=lambda event: event.start),
            "relations": None if line.events is None else relations,
        }
    )


def _event(mention: _Mention, layout: Layout, chain: str | None, kind: str | None) -> Event:
    first, stop = mention.offset
    if not (0 <= mention.sent_id < len(layout.tokens) and 0 <= first < stop <= len(layout.tokens[mention.sent_id])):
        raise InputError(f"mention {mention.id!r}: sentence {mention.sent_id} has no tokens {first} to {stop}")
    tokens = layout.tokens[mention.sent_id]
    return Event(id=mention.id, start=tokens[first][0], end=tokens[stop - 1][1], chain=chain, kind=kind)


def write_maven(documents: Iterable[Document], file: TextIO) -> None:
    """The prediction format. Every causal link is written as ``CAUSE``."""
    for document in documents:
        chains: dict[object, list[str]] = {}
        for event in document.events or ():
            chains.setdefault(event.chain or (event.id,), []).append(event.id)
        links: dict[str, list[list[str]]] = {kind: [] for kind in (CAUSAL, BEFORE, OVERLAP, "subevent")}
        for relation in document.relations or ():
            links.get(relation.type, []).append([relation.source, relation.target])
        line = {
            "id": document.id,
            "coreference": [chain for chain in chains.values() if len(chain) > 1],
            "temporal_relations": {label: links.get(label.lower(), []) for label in TEMPORAL_LABELS},
            "causal_relations": {"CAUSE": links[CAUSAL], "PRECONDITION": []},
            "subevent_relations": links["subevent"],
        }
        file.write(json.dumps(line, ensure_ascii=False) + "\n")
