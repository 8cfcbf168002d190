"""Token states on disk between the phases of a prediction."""

from collections.abc import Sequence
from pathlib import Path

from eig.document import Document
from eig.nn.reader import Reader
from eig.nn.token_states import TokenStates
from eig.storage import Store


class Spool:
    """Encodes a document the first time that its states are asked for, and never again by the same reader."""

    def __init__(self, folder: Path) -> None:
        self._store = Store(folder / "states.sqlite")

    def states(self, reader: Reader, documents: Sequence[Document]) -> list[TokenStates]:
        keys = [f"{id(reader)} {document.id}" for document in documents]
        stored = self._store.get(keys)
        missing = {key: document for key, document in zip(keys, documents, strict=True) if key not in stored}
        fresh = dict(zip(missing, reader(list(missing.values())), strict=True))
        if fresh:
            self._store.put({key: states.to_bytes() for key, states in fresh.items()})
        return [fresh[key] if key in fresh else TokenStates.from_bytes(stored.pop(key)) for key in keys]
