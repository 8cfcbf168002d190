"""Which writer a path gets."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from eig.document import Document
from eig.errors import InputError
from eig.io import brat, graphml, jsonl, maven, table
from eig.report import write_report
from eig.storage import staged, staged_text

STREAM_WRITERS: dict[str, Callable[[Iterable[Document], TextIO], None]] = {
    "jsonl": jsonl.write_jsonl,
    "csv": table.write_links,
    "graphml": graphml.write_graphml,
    "maven": maven.write_maven,
    "html": write_report,
}
FORMATS = (*STREAM_WRITERS, "brat")
_SUFFIXES = {".json": "jsonl", ".ndjson": "jsonl", ".htm": "html", **{f".{name}": name for name in FORMATS}}


def output_format(path: Path, format: str | None = None) -> str:
    """The format to write, once it is clear that ``path`` can take it."""
    if format is None and path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: its suffix names no writable format; give --format ({', '.join(FORMATS)})")
    format = format.lower() if format else _SUFFIXES[path.suffix.lower()]
    if format not in FORMATS:
        raise InputError(f"unknown output format {format!r}; take one of {', '.join(FORMATS)}")
    if format == "brat" and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path}: brat output needs a new or an empty folder")
    if format != "brat" and path.is_dir():
        raise InputError(f"{path}: is a folder")
    return format


def write(documents: Iterable[Document], path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write ``path`` whole or not at all, in ``format`` or in the one that its suffix names."""
    format = output_format(Path(path), format)
    if format == "brat":
        with staged(Path(path)) as draft:
            brat.write_brat(documents, draft)
    else:
        with staged_text(Path(path)) as file:
            STREAM_WRITERS[format](documents, file)
