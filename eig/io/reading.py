"""Which reader a file gets, and which files a folder holds."""

import logging
import os
import re
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from eig.document import Document
from eig.errors import InputError, located
from eig.io import brat, cat, jsonl, maven, table, timeml, web_page
from eig.io.decoding import DEFAULT_ENCODING, decode, parse_xml, read_bytes, unix_lines
from eig.text import natural_order

logger = logging.getLogger(__name__)

FORMATS = ("text", "html", "csv", "tsv", "jsonl", "maven", "cat", "timeml", "brat")
_SUFFIXES = {
    **dict.fromkeys((".txt", ".text", ".md", ""), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".jsonl", ".json", ".ndjson"), "jsonl"),
    **dict.fromkeys((".xml", ".tml"), "xml"),
    **{".csv": "csv", ".tsv": "tsv", ".ann": "brat"},
}
STANDARD_INPUT = Path("-")


def read(
    *paths: str | os.PathLike[str],
    format: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    text_column: str = "text",
    skip: Collection[Path] = (),
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[Document]:
    """The documents of files, of folders, or of standard input (``-``). Their ids must differ.

    Args:
        format: One of :data:`FORMATS`. By default the suffix decides.
        encoding: Of text, web pages, tables, JSONL and brat. XML names its own.
        text_column: The header of a table's text.
        skip: Files to pass over in a folder.
        on_error: Gets the error of an unreadable file in a folder, which is then passed over.
    """
    if format is not None and (format := format.lower()) not in FORMATS:
        raise InputError(f"unknown input format {format!r}; take one of {', '.join(FORMATS)}")
    names: set[str] = set()
    ids: set[str] = set()
    for path in map(Path, paths):
        for file in _files(path, format, skip):
            short = "stdin" if file == STANDARD_INPUT else re.sub(r"(\.xml)*(\.\w+)?$", "", _inner(file, path), count=1)
            name = file.as_posix() if short in names else short
            names.add(name)
            try:
                documents = _read_file(file, name, format, encoding, text_column)
                _claim_ids(documents, ids, file)
            except InputError as error:
                if on_error is None or file == path:
                    raise
                on_error(error)
            else:
                yield from documents


def _inner(file: Path, path: Path) -> str:
    return file.name if file == path else file.relative_to(path).as_posix()


def _claim_ids(documents: list[Document], taken: set[str], file: Path) -> None:
    own: set[str] = set()
    for document in documents:
        if document.id in taken or document.id in own:
            raise InputError(f"{file}: two documents have the id {document.id!r}")
        own.add(document.id)
    taken |= own


def _files(path: Path, format: str | None, skip: Collection[Path]) -> list[Path]:
    if not path.is_dir():
        return [path]
    skipped, files = {each.resolve() for each in skip}, []
    for file in sorted(path.rglob("*"), key=lambda each: natural_order(each.as_posix())):
        hidden = any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        if hidden or file.is_dir() or file.resolve() in skipped or brat.is_companion(file):
            continue
        if format or (file.suffix and file.suffix.lower() in _SUFFIXES):
            files.append(file)
        else:
            logger.warning("%s: passed over, since its suffix names no readable format", file)
    if not files:
        raise InputError(f"{path}: holds no readable file")
    return files


def _read_file(file: Path, name: str, format: str | None, encoding: str, text_column: str) -> list[Document]:
    place = "standard input" if file == STANDARD_INPUT else str(file)
    data = sys.stdin.buffer.read() if file == STANDARD_INPUT else read_bytes(file)
    kind = format or _SUFFIXES.get(file.suffix.lower())
    if kind is None:
        raise InputError(f"{place}: its suffix names no readable format; give --input-format")
    if kind == "brat":
        return [brat.read_brat(file, name, encoding)]
    if kind in ("xml", "cat", "timeml"):
        root = parse_xml(data, place)
        is_timeml = kind == "timeml" or (kind == "xml" and root.tag == "TimeML")
        return [(timeml.parse_timeml(root, place) if is_timeml else cat.cat_document(root, place)).replace(id=name)]
    text = unix_lines(decode(data, place, encoding))
    if kind in ("csv", "tsv"):
        return list(table.parse_table(text, place, name, text_column, "\t" if kind == "tsv" else ","))
    if not format and not file.suffix and text.lstrip().startswith("{"):
        kind = "jsonl"
    if kind == "maven" or (kind == "jsonl" and not format and maven.is_maven(text)):
        return list(maven.parse_maven(text, place))
    if kind == "jsonl":
        return list(jsonl.parse_jsonl(text, place, name))
    with located(place):
        return [web_page.parse_web_page(text, name) if kind == "html" else Document(id=name, text=text)]
