"""Which reader a file gets, and which files a folder holds."""

import logging
import os
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path

from eig.document import Document
from eig.errors import InputError, located
from eig.io import brat, cat, jsonl, maven, table, timeml, web_page
from eig.io.decoding import DEFAULT_ENCODING, decode, decoded_lines, parse_xml, read_bytes, unix_lines, within_limit
from eig.limits import MAX_CHARACTERS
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
        skip: Files and folders to pass over in a folder.
        on_error: Gets the error of an unreadable file in a folder, which is then passed over.
    """
    if format is not None and (format := format.lower()) not in FORMATS:
        raise InputError(f"unknown input format {format!r}; take one of {', '.join(FORMATS)}")
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"--encoding: {encoding!r} is not a known encoding") from None
    names: set[str] = set()
    ids: set[str] = set()
    for path in map(Path, paths):
        for file in _files(path, format, skip):
            short = "stdin" if file == STANDARD_INPUT else re.sub(r"(\.xml)*(\.\w+)?$", "", _inner(file, path), count=1)
            name = file.as_posix() if short in names else short
            names.add(name)
            try:
                again = partial(_read_file, file, name, format, encoding, text_column)
                documents = again()
                if on_error and file != path:  # a file is passed over whole, so it is checked to its end first
                    for _ in _with_new_ids(documents, ids, set(), file):
                        pass
                    documents = documents if isinstance(documents, list) else again()
            except InputError as error:
                if on_error is None or file == path:
                    raise
                on_error(error)
            else:
                yield from _with_new_ids(documents, ids, ids, file)


def _inner(file: Path, path: Path) -> str:
    return file.name if file == path else file.relative_to(path).as_posix()


def _with_new_ids(documents: Iterable[Document], taken: set[str], own: set[str], file: Path) -> Iterator[Document]:
    for document in documents:
        if document.id in taken or document.id in own:
            raise InputError(f"{file}: two documents have the id {document.id!r}")
        own.add(document.id)
        yield document


def _files(path: Path, format: str | None, skip: Collection[Path]) -> list[Path]:
    if not path.is_dir():
        return [path]
    skipped, files = {each.resolve() for each in skip}, []
    for file in sorted(path.rglob("*"), key=lambda each: natural_order(each.as_posix())):
        hidden = any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        if hidden or file.is_dir() or skipped & {file.resolve(), *file.resolve().parents} or brat.is_companion(file):
            continue
        if format or (file.suffix and file.suffix.lower() in _SUFFIXES):
            files.append(file)
        else:
            logger.warning("%s: passed over, since its suffix names no readable format", file)
    if not files:
        raise InputError(f"{path}: holds no readable file")
    return files


def _read_file(file: Path, name: str, format: str | None, encoding: str, text_column: str) -> Iterable[Document]:
    """A list for the formats of one document a file, and an iterator for those that are read line by line."""
    place = "standard input" if file == STANDARD_INPUT else str(file)
    kind = format or _SUFFIXES.get(file.suffix.lower())
    if kind is None:
        problem = "its suffix names no readable format; give --input-format" if file.exists() else "No such file"
        raise InputError(f"{place}: {problem}")
    if kind == "brat":
        return [brat.read_brat(file, name, encoding)]
    if kind in ("csv", "tsv"):
        return table.parse_table(
            _lines(file, place, encoding), place, name, text_column, "\t" if kind == "tsv" else ","
        )
    if kind in ("jsonl", "maven") or not (format or file.suffix):
        return _read_lines(_lines(file, place, encoding), place, name, format, kind)
    data = within_limit(sys.stdin.buffer, place) if file == STANDARD_INPUT else read_bytes(file)
    if kind in ("xml", "cat", "timeml"):
        root = parse_xml(data, place)
        is_timeml = kind == "timeml" or (kind == "xml" and root.tag == "TimeML")
        return [(timeml.parse_timeml(root, place) if is_timeml else cat.cat_document(root, place)).replace(id=name)]
    text = unix_lines(decode(data, place, encoding))
    with located(place):
        return [web_page.parse_web_page(text, name) if kind == "html" else Document(id=name, text=text)]


def _lines(file: Path, place: str, encoding: str) -> Iterator[str]:
    try:
        with nullcontext(sys.stdin.buffer) if file == STANDARD_INPUT else file.open("rb") as stream:
            yield from decoded_lines(stream, place, encoding)
    except OSError as error:
        raise InputError(f"{place}: {error.strerror}") from None


def _read_lines(lines: Iterator[str], place: str, name: str, format: str | None, kind: str) -> Iterator[Document]:
    """Where no format was named, the first line tells JSONL from MAVEN-ERE, and without a suffix from plain text."""
    ahead, lines = tee(lines)
    first = next(filter(str.strip, ahead), "")
    del ahead  # or tee would keep every line for it
    if kind == "text" and not first.lstrip().startswith("{"):
        text = "".join(islice(chain.from_iterable(lines), MAX_CHARACTERS + 1))
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{place}: the text is past the limit of {MAX_CHARACTERS:,} characters")
        yield Document(id=name, text=text)
    elif kind == "maven" or (not format and maven.is_maven(first)):
        yield from maven.parse_maven(lines, place)
    else:
        yield from jsonl.parse_jsonl(lines, place, name)
