"""Bytes to text, and text to XML trees."""

import io
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from lxml import etree

from eig.errors import InputError
from eig.limits import MAX_FILE_BYTES, MAX_LINE_CHARACTERS

DEFAULT_ENCODING = "utf-8"
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return within_limit(file, path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def within_limit(file: BinaryIO, place: object) -> bytes:
    data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{place}: the file is past the limit of {MAX_FILE_BYTES:,} bytes")
    return data


def decode(data: bytes, place: object, encoding: str = DEFAULT_ENCODING) -> str:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{place}:{line}: not {error.encoding} text; name its encoding with --encoding") from None
    return _without_nul(text, place).removeprefix("\ufeff")


def decoded_lines(file: BinaryIO, place: object, encoding: str) -> Iterator[str]:
    """Lines as they are read, each ending in a line feed however it was saved."""
    text, number = io.TextIOWrapper(file, encoding, errors="surrogateescape"), 0
    try:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS + 1), ""), start=1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(f"{place}:{number}: the line is past the limit of {MAX_LINE_CHARACTERS:,} characters")
            if _UNDECODED.search(line):
                raise InputError(f"{place}:{number}: not {encoding} text; name its encoding with --encoding")
            yield _without_nul(line, place).removeprefix("\ufeff" if number == 1 else "")
    except UnicodeError:
        raise InputError(f"{place}:{number + 1}: not {encoding} text; name its encoding with --encoding") from None
    finally:
        text.detach()  # standard input stays open


def _without_nul(text: str, place: object) -> str:
    if "\0" in text:
        raise InputError(f"{place}: holds NUL bytes; if it is text, name its encoding with --encoding")
    return text


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, encoding: str = DEFAULT_ENCODING) -> str:
    return unix_lines(decode(read_bytes(path), path, encoding))


def parse_xml(data: bytes, place: object) -> Any:
    """The root element. External entities and DTDs are never loaded."""
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{place}:{error.lineno}: broken XML: {error.msg}") from None
