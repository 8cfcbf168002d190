"""The native format: one document a line."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from eig.document import Document
from eig.errors import InputError, located


def records(text: str, place: object) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, with its place. Only a line feed ends a line: U+2028 may be in a string."""
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            yield f"{place}:{number}", line


def parse_jsonl(text: str, place: str, name: str) -> Iterator[Document]:
    if text.lstrip().startswith(("[", "{\n")):
        raise InputError(f"{place}:1: a JSON array or an indented object; JSONL has one whole document on each line")
    for number, (line_place, line) in enumerate(records(text, place), start=1):
        with located(line_place):
            document = Document.model_validate_json(line)
        document.id = document.id or f"{name}-{number}"
        yield document


def write_jsonl(documents: Iterable[Document], file: TextIO) -> None:
    for document in documents:
        file.write(document.model_dump_json() + "\n")
