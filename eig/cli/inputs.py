"""The documents that a command line names."""

import logging
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import typer

from eig.document import Document
from eig.errors import InputError

logger = logging.getLogger(__name__)


def documents_of(*sources: str, **options: Any) -> Iterator[Document]:
    """The documents of paths, or of one corpus by name. A file of that name comes first."""
    from eig.io import read

    if len(sources) == 1 and sources[0].startswith(("esl", "ctb", "ecb", "written-")) and not Path(sources[0]).exists():
        from eig.datasets.sources import load_documents

        return iter(load_documents(sources[0]))
    documents = read(*sources, **options)
    if (first := next(documents, None)) is None:
        raise InputError(f"{', '.join(sources)}: no documents were read")
    return chain([first], documents)


def load(*sources: str, **options: Any) -> list[Document]:
    return list(documents_of(*sources, **options))


class Unreadable:
    """Names each unreadable file of a folder, so that the rest can be processed, and fails at the end."""

    def __init__(self) -> None:
        self._count = 0

    def __call__(self, error: InputError) -> None:
        self._count += 1
        logger.error("error: %s", error)

    def finish(self) -> None:
        if self._count:
            logger.error("%d unreadable file(s) left out; the rest were processed", self._count)
            raise typer.Exit(2)


def allow_local_imports() -> None:
    """An import path that the user gives may name a module in the working folder."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
