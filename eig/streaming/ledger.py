"""A corpus in SQLite, with how far each document has come."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from pydantic_core import PydanticSerializationError

from eig.document import Document
from eig.errors import InputError
from eig.streaming.votes import chain_votes, with_voted_directions

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE inputs (position INTEGER PRIMARY KEY, id TEXT UNIQUE, characters INTEGER, json TEXT);
CREATE TABLE results (position INTEGER PRIMARY KEY, phase INTEGER, json TEXT);
CREATE TABLE votes (cause TEXT, effect TEXT, support INTEGER, PRIMARY KEY (cause, effect)) WITHOUT ROWID;
CREATE TABLE stamp (value TEXT);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_DIFFERENCES = """
SELECT (SELECT count(*) FROM inputs) + (SELECT count(*) FROM offered) - 2 * count(*)
FROM inputs JOIN offered USING (position, json)
"""
_LATEST = "SELECT coalesce(results.json, inputs.json) FROM inputs LEFT JOIN results USING (position)"


class Phase(IntEnum):
    EVENTS = 1
    CHAINS = 2
    LINKS = 3


class Entry(NamedTuple):
    position: int
    characters: int
    phase: int  # the last that it finished, or 0


class Ledger:
    """Each change is one transaction, so a kill loses only work in progress."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        version = self._value("PRAGMA user_version")
        if version == 0:
            database.executescript(_SCHEMA)
        elif version != FORMAT_VERSION:
            raise InputError(f"format version {version} is unknown; this release reads {FORMAT_VERSION}")

    def add(self, documents: Iterable[Document], *, alone: bool = False) -> None:
        """Take in all new documents, or after an error none. With ``alone``, other input starts the work afresh."""
        run = self._database.execute
        with self._database:
            run("DROP TABLE IF EXISTS temp.offered")
            run("CREATE TEMP TABLE offered (position INTEGER PRIMARY KEY, id TEXT UNIQUE, characters, json)")
            for document in documents:
                row = (document.id, len(document.text), _json(document))
                if not run("INSERT OR IGNORE INTO offered VALUES (NULL, ?, ?, ?)", row).rowcount:
                    raise InputError(f"two documents have the id {document.id!r}")
            if alone and self._value(_DIFFERENCES):
                run("DELETE FROM inputs")
                self._forget()
            changed = "SELECT inputs.{} FROM inputs JOIN offered USING (id) WHERE inputs.json != offered.json"
            if name := self._value(changed.format("id") + " AND inputs.position IN (SELECT position FROM results)"):
                raise InputError(f"the work folder already holds another document with the id {name!r}")
            run(f"DELETE FROM inputs WHERE position IN ({changed.format('position')})")
            run("INSERT OR IGNORE INTO inputs SELECT NULL, id, characters, json FROM offered ORDER BY position")

    def settle(self, stamp: str, *, afresh: bool) -> None:
        """Results hold for one ``stamp`` of models and options. Under another, links go; with ``afresh``, all goes."""
        if self._value("SELECT value FROM stamp") == stamp:
            return
        with self._database:
            if afresh:
                self._forget()
            self._database.execute("UPDATE results SET phase = ?1 WHERE phase > ?1", (Phase.CHAINS,))
            self._database.execute("DELETE FROM votes")
            self._database.execute("INSERT OR REPLACE INTO stamp (rowid, value) VALUES (1, ?)", (stamp,))

    def entries(self) -> list[Entry]:
        query = "SELECT position, characters, coalesce(phase, 0) FROM inputs LEFT JOIN results USING (position)"
        return [Entry(*row) for row in self._database.execute(f"{query} ORDER BY position")]

    def document(self, position: int) -> Document:
        return Document.model_validate_json(self._value(f"{_LATEST} WHERE position = ?", position))

    def record(self, documents: Sequence[Document], phase: Phase) -> int:
        """Keep the results of those documents that had not finished ``phase``. Returns their number."""
        upsert = """INSERT INTO results SELECT position, ?1, ?2 FROM inputs WHERE id = ?3
                    ON CONFLICT DO UPDATE SET phase = ?1, json = ?2 WHERE phase < ?1"""
        vote = "INSERT INTO votes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET support = support + ?3"
        with self._database as database:
            fresh = [each for each in documents if database.execute(upsert, (phase, _json(each), each.id)).rowcount]
            if phase == Phase.LINKS:
                database.executemany(vote, (row for document in fresh for row in chain_votes(document)))
        return len(fresh)

    def results(self) -> Iterator[Document]:
        for (json,) in self._database.execute(f"{_LATEST} ORDER BY position"):
            yield with_voted_directions(Document.model_validate_json(json), self._support)

    def _forget(self) -> None:
        self._database.execute("DELETE FROM results")
        self._database.execute("DELETE FROM votes")

    def _support(self, cause: str, effect: str) -> int:
        return self._value("SELECT support FROM votes WHERE cause = ? AND effect = ?", cause, effect) or 0

    def _value(self, query: str, *values: object) -> Any:
        return next(iter(self._database.execute(query, values).fetchone() or ()), None)


def _json(document: Document) -> str:
    try:
        return document.model_dump_json()
    except PydanticSerializationError as error:
        raise InputError(f"document {document.id!r} cannot be stored as JSON: {error}") from None
