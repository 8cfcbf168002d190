"""Token states on disk between the phases of a prediction."""

import zlib
from collections.abc import Sequence
from pathlib import Path

from eig.document import Document
from eig.nn.reader import Reader
from eig.nn.token_states import TokenStates
from eig.storage import digest, writing


class Spool:
    """Encodes a document the first time that its states are asked for, and never again with the same encoder.

    Each document has its own file, so that workers on many machines can share the folder. A file opens with its
    checksum, which costs less than a flush; one that a kill or a power cut spoiled is made again.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def states(self, reader: Reader, documents: Sequence[Document]) -> list[TokenStates]:
        paths = [self._path(reader, document) for document in documents]
        found = {path: states for path in paths if (states := _load(path))}
        missing = {path: document for path, document in zip(paths, documents, strict=True) if path not in found}
        for path, states in zip(missing, reader(list(missing.values())), strict=True):
            _save(path, states)
            found[path] = states
        return [found[path] for path in paths]

    def fill(self, reader: Reader, documents: Sequence[Document]) -> None:
        self.states(reader, [document for document in documents if not self._path(reader, document).exists()])

    def keep(self, reader: Reader, document: Document, states: TokenStates) -> None:
        """For states that were made before the document had its events."""
        _save(self._path(reader, document), states)

    def _path(self, reader: Reader, document: Document) -> Path:
        spans = [(event.start, event.end) for event in document.events or ()]  # they decide what is encoded
        key = digest(reader.key, document.id, document.text, document.sentences, spans)
        return self._folder / key[:2] / key[2:32]


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def _load(path: Path) -> TokenStates | None:
    stored = path.read_bytes() if path.exists() else b""
    data = stored[4:]
    return TokenStates.from_bytes(data) if data and stored[:4] == _checksum(data) else None


def _save(path: Path, states: TokenStates) -> None:
    data = states.to_bytes()
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_checksum(data) + data)
