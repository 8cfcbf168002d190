"""Progress bars, on standard error and only for a terminal."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm.auto import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], description: str) -> Iterable[Item]:
    return tqdm(items, desc=description, disable=None, leave=False, delay=1)


def counter(description: str, total: int, done: int) -> tqdm:
    return tqdm(desc=description, total=total, initial=done, unit=" documents", disable=None, leave=False, delay=1)
