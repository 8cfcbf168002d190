"""Tables: one document a row in, and one link a row out."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

from eig.document import Document
from eig.errors import InputError, located
from eig.limits import MAX_LINE_CHARACTERS
from eig.text import event_sentences

SEPARATORS = ",;\t|"
HEADER_LINES = 50  # how far down a header is looked for
LINK_COLUMNS = ["document", "cause", "effect", "score", "directed"] + [
    f"{end}_{field}" for field in ("id", "chain", "sentence") for end in ("cause", "effect")
]


def parse_table(lines: Iterator[str], place: str, name: str, text_column: str, separator: str) -> Iterator[Document]:
    """``id`` and ``topic`` columns are used; any other passes through as a field."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    top = list(islice(lines, HEADER_LINES))
    skipped, separator = _find_header(top, text_column, separator, place)
    rows = csv.reader(chain(top[skipped:], lines), delimiter=separator, skipinitialspace=True, strict=True)
    number, line = 0, skipped + 1
    try:
        header = [_field(cell, text_column) for cell in next(rows)]
        if repeated := [field for field in header if field and header.count(field) > 1]:
            raise InputError(f"{place}:{line}: two columns are named {repeated[0]!r}")
        line = skipped + rows.line_num + 1
        for row in rows:
            if any(cell.strip() for cell in row):
                number += 1
                with located(f"{place}:{line}"):
                    document = _document(header, row, separator, f"{name}-{number}")
                yield document
            line = skipped + rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"{place}:{line}: broken quoting ({error}); a quote within a cell is written twice") from None


def _find_header(lines: list[str], text_column: str, usual: str, place: str) -> tuple[int, str]:
    for number, line in enumerate(lines):
        for separator in usual + SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if any(_field(cell, text_column) == "text" for cell in cells):
                return number, separator
    raise InputError(f"{place}: no column is headed {text_column!r}; name the right one with --text-column")


def _field(header: str, text_column: str) -> str:
    plain = header.strip().lower()
    if plain == text_column.strip().lower():
        return "text"
    if plain in ("id", "topic"):
        return plain
    return f"column_{plain}" if plain in Document.model_fields else header.strip()


def _document(header: list[str], row: list[str], separator: str, default_id: str) -> Document:
    named = max(at for at, field in enumerate(header) if field) + 1
    if any(cell.strip() for cell in row[named:]):
        raise InputError(f"more cells than the header has; put a text that holds {separator!r} in double quotes")
    if len(row) <= header.index("text"):
        raise InputError("the row ends before its text column")
    fields = {field: cell.strip() for field, cell in zip(header, row, strict=False) if field}
    return Document.model_validate(
        fields | {"id": fields.get("id") or default_id, "topic": fields.get("topic") or None}
    )


def link_rows(document: Document) -> Iterator[list[object]]:
    """The cells of :data:`LINK_COLUMNS` for each causal link."""
    events = {event.id: event for event in document.events or ()}
    sentences = {name: document.text[a:b] for name, (a, b) in zip(events, event_sentences(document), strict=True)}
    for link in document.links:
        cause, effect = events[link.source], events[link.target]
        yield [
            *(document.id, cause.words, effect.words, link.score, link.directed is not False),
            *(cause.id, effect.id, cause.chain, effect.chain, sentences[cause.id], sentences[effect.id]),
        ]


def write_links(documents: Iterable[Document], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(LINK_COLUMNS)
    writer.writerows(map(_inert, row) for document in documents for row in link_rows(document))


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
