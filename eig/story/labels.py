"""Names for chains that a reader understands."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from eig.text import CLAUSE_BREAK, WORD, lemma

# Words that say nothing at the edge of a phrase.
_FILLER = WORD.findall(
    "a an the of to in on at by for with from into and or is are was were has have had been be will would "
    "its his her their it he she they than more about over also then"
)


class Mention(NamedTuple):
    """An event in its sentence, of which it is the characters from ``start`` to ``end``."""

    document: str
    event: str
    sentence: str
    start: int
    end: int

    @property
    def words(self) -> str:
        return self.sentence[self.start : self.end]


def labels(chains: Sequence[Sequence[Mention]]) -> list[str]:
    """Neighbouring events can get the same phrase, and then each is told apart by its own word."""
    named = [_label(mentions) for mentions in chains]
    words_by_phrase = Counter(phrase for _, phrase in set(named))
    return [f"{word}: {phrase}" if words_by_phrase[phrase] > 1 else phrase for word, phrase in named]


def _label(mentions: Sequence[Mention]) -> tuple[str, str]:
    """The chain's commonest wording, and that with the words around it in one of its mentions."""
    commonest = Counter(lemma(mention.words) for mention in mentions).most_common(1)[0][0]
    phrases = Counter(_phrase(mention) for mention in mentions if lemma(mention.words) == commonest)
    return commonest, max(phrases, key=lambda phrase: (phrases[phrase], min(len(phrase.split()), 4)))


def _phrase(mention: Mention) -> str:
    left = re.findall(r"\S+\s*", CLAUSE_BREAK.split(mention.sentence[: mention.start][-200:])[-1])[-2:]
    right = re.findall(r"\s*\S+", CLAUSE_BREAK.split(mention.sentence[mention.end :][:200])[0])[:3]
    while left and left[0].strip().lower() in _FILLER:
        left.pop(0)
    while right and right[-1].strip().lower() in _FILLER:
        right.pop()
    return " ".join(("".join(left) + mention.words + "".join(right).rstrip(".!?")).split())
