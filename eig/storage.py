"""Writes that are whole or absent, and the caches."""

import errno
import hashlib
import json
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

import platformdirs
from filelock import FileLock, Timeout

from eig.errors import InputError

DRAFT_PREFIX, LOCK = ".partial-", ".lock"


def cache_root() -> Path:
    return Path(os.environ.get("EIG_CACHE") or platformdirs.user_cache_dir("eig"))


def digest(*parts: object) -> str:
    """A hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def is_device_or_pipe(path: Path) -> bool:
    return path.exists() and not (path.is_file() or path.is_dir())


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """The system's error for a full disk names no file, so this one does."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a place to write a file or a folder, which becomes ``path`` only if the block succeeds."""
    if is_device_or_pipe(path):
        with writing(path):
            yield path  # a device or a pipe must be written to, not replaced
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with writing(path), TemporaryDirectory(dir=path.parent, prefix=DRAFT_PREFIX) as scratch:
        draft = Path(scratch) / path.name
        yield draft
        _flush(draft)
        if draft.is_dir() and path.is_dir():
            path.rename(Path(scratch) / f"{path.name}.old")
        draft.replace(path)


def _flush(draft: Path) -> None:
    """After a power cut, a name must not point at data that never reached the disk."""
    for path in filter(Path.is_file, (draft, *draft.rglob("*"))):
        with path.open("r+b") as file:
            os.fsync(file)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold ``folder`` against other runs, and clear it of the drafts that a killed one left."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(f"{folder}: another run is using this folder") from None
    with lock:
        for draft in list(folder.rglob(f"{DRAFT_PREFIX}*")):
            shutil.rmtree(draft, ignore_errors=True)
        yield


@contextmanager
def staged_text(path: Path) -> Iterator[TextIO]:
    with staged(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


def write_saved(path: Path, save: Callable[[BytesIO], object]) -> None:
    """Through memory, since ``torch.save`` hides a full disk behind an error of its own."""
    save(data := BytesIO())
    with staged(path) as draft:
        draft.write_bytes(data.getbuffer())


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
