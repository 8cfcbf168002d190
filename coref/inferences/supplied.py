"""Inferences that a user made."""

from collections.abc import Sequence
from pathlib import Path

from coref.inferences.examples import read_examples
from coref.inferences.generator import Target
from eig.document import Inferences
from eig.errors import InputError


class FileGenerator:
    """Looks each event up by its sentence and its words, whatever their letter case and spacing."""

    key: str | None = None
    batch_size = 1024

    def __init__(self, path: Path) -> None:
        self._path = path
        self._inferences = {_key(target): inferences for target, inferences in read_examples(path)}

    def __call__(self, targets: Sequence[Target]) -> list[Inferences]:
        for target in targets:
            if _key(target) not in self._inferences:
                raise InputError(f"{self._path}: no inferences for the event {target.event!r} in {target.context!r}")
        return [self._inferences[_key(target)] for target in targets]


def _key(target: Target) -> tuple[str, ...]:
    return tuple("".join(text.lower().split()) for text in (target.context, target.event))
