"""A cache key for callables, which changes when their code or their state does."""

import hashlib
import inspect
import io
import sys
import uuid
from pathlib import Path
from typing import Any

import cloudpickle


class _SourcePickler(cloudpickle.Pickler):
    """Pickle names importable code without describing it, so note its files and the plain globals it reads."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: set[Path] = set()
        self.settings: list[str] = []

    def reducer_override(self, obj: Any) -> Any:
        if inspect.isfunction(obj) or inspect.isclass(obj):
            source = getattr(sys.modules.get(obj.__module__), "__file__", None)
            if source and source.endswith(".py") and Path(source).is_file():
                self.sources.add(Path(source))
        if inspect.isfunction(obj):
            values = (obj.__globals__.get(name) for name in obj.__code__.co_names)
            self.settings += [repr(value) for value in values if isinstance(value, int | float | str | list)]
        return super().reducer_override(obj)


def fingerprint(*objects: object) -> str:
    """A hash of ``objects``. The pickle is only hashed, never loaded."""
    pickled = io.BytesIO()
    pickler = _SourcePickler(pickled)
    try:
        pickler.dump(objects)
    except (TypeError, AttributeError, cloudpickle.pickle.PicklingError):
        return uuid.uuid4().hex  # what cannot be described must never match
    total = hashlib.sha256(pickled.getvalue() + repr(pickler.settings).encode())
    for source in sorted(pickler.sources):
        total.update(source.read_bytes())
    return total.hexdigest()
