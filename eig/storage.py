"""Writes that are whole or absent, and the caches."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

import platformdirs

from eig.errors import InputError


def cache_root() -> Path:
    return Path(os.environ.get("EIG_CACHE") or platformdirs.user_cache_dir("eig"))


def digest(*parts: object) -> str:
    """A hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a place to write a file or a folder, which becomes ``path`` only if the block succeeds."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # a device or a pipe must be written to, not replaced
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        draft = Path(scratch) / path.name
        yield draft
        if draft.is_dir() and path.is_dir():
            path.rename(Path(scratch) / f"{path.name}.old")
        draft.replace(path)


@contextmanager
def staged_text(path: Path) -> Iterator[TextIO]:
    with staged(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


def write_json(path: Path, value: object) -> None:
    with staged_text(path) as file:
        file.write(json.dumps(value, indent=2, ensure_ascii=False) + "\n")


class Store:
    """Bytes by key in one SQLite file, which survives a kill and which processes can share."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        with self._connection() as database:
            query = "SELECT key, value FROM entries WHERE key = ?"
            return dict(row for key in keys for row in database.execute(query, (key,)))

    def put(self, entries: Mapping[str, bytes]) -> None:
        with self._connection() as database:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=600)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB)")
                yield database
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: cannot use this cache: {error}") from None
