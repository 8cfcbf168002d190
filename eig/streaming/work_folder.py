"""The folder in which a prediction keeps its progress."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Self

from eig.document import Input, as_documents
from eig.errors import InputError, located
from eig.progress import progress
from eig.storage import locked
from eig.streaming.ledger import Ledger

DATABASE = "corpus.sqlite"


class WorkFolder:
    """Holds documents, their encoder states and their results, for :meth:`Pipeline.stream`. Open it by ``with``.

    Args:
        path: A new folder, or one that an earlier run left.
        accumulate: Earlier documents stay, with their events and chains. Otherwise the folder only serves to
            resume, and other input or other models start the work afresh.
    """

    def __init__(self, path: str | os.PathLike[str], *, accumulate: bool = True) -> None:
        self.path, self.accumulate = Path(path).resolve(), accumulate
        self._states = self.path / "states"

    def __enter__(self) -> Self:
        if not (self.path / DATABASE).exists() and any(self.path.glob("[!.]*")):
            raise InputError(f"{self.path}: is not empty and is no work folder; give a new one")
        with ExitStack() as stack:
            stack.enter_context(locked(self.path))
            stack.enter_context(self._blamed())
            database = stack.enter_context(closing(sqlite3.connect(self.path / DATABASE)))
            with located(self.path):
                self._ledger = Ledger(database)
            self._open = stack.pop_all()
        return self

    def __exit__(self, *problem: Any) -> None:
        self._open.__exit__(*problem)

    def add(self, inputs: Input | Iterable[Input]) -> None:
        """Take in the texts, mappings or documents whose ids are new. After an error, none of them is taken."""
        self._ledger.add(progress(as_documents(inputs), "reading"), alone=not self.accumulate)

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise InputError(f"{self.path / DATABASE}: {error}") from None
