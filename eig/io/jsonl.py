"""The native format: one document a line."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from eig.document import Document
from eig.errors import InputError, located


def records(lines: Iterable[str], place: object) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, with its place."""
    for number, line in enumerate(lines, start=1):
        if line.strip():
            yield f"{place}:{number}", line


def parse_jsonl(lines: Iterable[str], place: str, name: str) -> Iterator[Document]:
    for number, (line_place, line) in enumerate(records(lines, place), start=1):
        with located(line_place):
            if line.lstrip().startswith(("[", "{\n")):
                raise InputError("a JSON array or an indented object; JSONL has one whole document on each line")
            document = Document.model_validate_json(line.strip())
        document.id = document.id or f"{name}-{number}"
        yield document


def write_jsonl(documents: Iterable[Document], file: TextIO) -> None:
    for document in documents:
        file.write(document.model_dump_json() + "\n")
