"""Predicted chains for training: in documents, or in a small file that holds none of their text."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from eig.datasets.sources import load_documents
from eig.document import Document, Span, by_id
from eig.errors import InputError, located
from eig.io.decoding import read_text
from eig.storage import staged_text

SUFFIX = ".chains"


class _File(BaseModel):
    """For each document, each event's start, end and chain."""

    version: Literal[1]
    documents: dict[str, list[tuple[int, int, int]]]


def write_chains(documents: Iterable[Document], path: Path) -> None:
    numbers: dict[object, int] = {}
    rows = {
        each.id: [
            (e.start, e.end, numbers.setdefault(e.chain or (each.id, e.id), len(numbers))) for e in each.events or ()
        ]
        for each in documents
    }
    with staged_text(path) as file:
        file.write(json.dumps({"version": 1, "documents": rows}, separators=(",", ":")) + "\n")


def with_predicted_chains(documents: Sequence[Document], source: str) -> list[Document]:
    predicted, chained = _read(source), []
    for document in documents:
        chain, spans = predicted.get(document.id, {}), [(event.start, event.end) for event in document.events or ()]
        if not chain.keys() >= set(spans):
            raise InputError(f"{source}: lacks events of the document {document.id!r}")
        chained.append(document.with_chains(map(chain.get, spans)))
    return chained


def _read(source: str) -> dict[str, dict[Span, str | None]]:
    if not source.endswith(SUFFIX):
        documents = by_id(load_documents(source))
        return {name: {(e.start, e.end): e.chain for e in each.events or ()} for name, each in documents.items()}
    text = read_text(Path(source))
    with located(source):
        rows = _File.model_validate_json(text).documents
    return {name: {(start, end): f"c{chain}" for start, end, chain in own} for name, own in rows.items()}
