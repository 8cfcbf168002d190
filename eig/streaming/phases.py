"""The work that a corpus still needs, cut into tasks."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from eig.document import Document
from eig.nn.windows import runs
from eig.progress import counter
from eig.streaming.ledger import Entry, Ledger, Phase

logger = logging.getLogger(__name__)

CHARACTERS_PER_TASK = 60_000

Task = list[list[Document]]  # one batch, or several groups of related documents
Runner = Callable[[Phase, Iterable[Task]], Iterable[list[Document]]]
Grouper = Callable[[Sequence[Document]], list[list[int]]]


def finish(ledger: Ledger, run: Runner, group: Grouper) -> None:
    """Take every document through the phases that it lacks. ``run`` may return its results in any order."""
    groups: list[list[int]] = []
    for phase in Phase:
        entries = ledger.entries()
        done = sum(entry.phase >= phase for entry in entries)
        if done == len(entries):
            continue
        if phase == Phase.EVENTS:
            plan = _batches([entry for entry in entries if entry.phase < phase])
        else:
            groups = groups or _grouped(ledger, entries, group)
            # A group's older documents come along with its new ones, but their results stay as they are.
            plan = _packed(
                [[entries[at] for at in own] for own in groups if any(entries[at].phase < phase for at in own)]
            )
        tasks = ([[ledger.document(entry.position) for entry in part] for part in parts] for parts in plan)
        logger.debug(phase.name.lower())
        with counter(phase.name.lower(), len(entries), done) as bar:
            for documents in run(phase, tasks):
                bar.update(ledger.record(documents, phase))


def _grouped(ledger: Ledger, entries: list[Entry], group: Grouper) -> list[list[int]]:
    logger.debug("grouping")
    return group(_OnDisk(ledger, entries))


class _OnDisk(Sequence):
    def __init__(self, ledger: Ledger, entries: list[Entry]) -> None:
        self._ledger, self._entries = ledger, entries

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, at: Any) -> Any:
        return self._ledger.document(self._entries[at].position)


def _batches(entries: list[Entry]) -> Iterator[list[list[Entry]]]:
    return ([entries[part]] for part in runs([entry.characters + 1 for entry in entries], CHARACTERS_PER_TASK))


def _packed(groups: list[list[Entry]]) -> Iterator[list[list[Entry]]]:
    sizes = [sum(entry.characters + 1 for entry in own) for own in groups]
    return (groups[part] for part in runs(sizes, CHARACTERS_PER_TASK))
