"""Bytes to text, and text to XML trees."""

from pathlib import Path
from typing import Any

from lxml import etree

from eig.errors import InputError
from eig.limits import MAX_FILE_BYTES

DEFAULT_ENCODING = "utf-8"


def read_bytes(path: Path) -> bytes:
    try:
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise InputError(f"{path}: the file has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def decode(data: bytes, place: object, encoding: str = DEFAULT_ENCODING) -> str:
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"--encoding: {encoding!r} is not a known encoding") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{place}:{line}: not {error.encoding} text; name its encoding with --encoding") from None
    if "\0" in text:
        raise InputError(f"{place}: holds NUL bytes; if it is text, name its encoding with --encoding")
    return text.removeprefix("\ufeff")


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
