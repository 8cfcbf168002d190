"""Model-written examples of stated, denied and absent causes. News corpora hardly ever deny one."""

import random
import re
from collections.abc import Iterable
from pathlib import Path

import yaml

from eig.document import Document, Event, Relation

PARTS = Path(__file__).with_suffix(".yaml")
USES = {"causal": 10, "denied": 12, "apart": 8}  # of each pattern
SENTENCES = (1, 1, 1, 2, 4, 7)  # in a document, so that a model cannot tell the examples by their length


def marked_document(name: str, passages: Iterable[str]) -> Document:
    """Events stand in brackets. In each passage, ``[c:…]`` causes ``[e:…]``."""
    text, links = "", []
    events: list[Event] = []
    for passage in passages:
        ends = {}
        for at, part in enumerate(re.split(r"\[(.*?)\]", passage + " ")):
            if at % 2:
                role, _, part = part.rpartition(":")
                ends[role] = f"e{len(events) + 1}"
                events.append(Event(id=ends[role], start=len(text), end=len(text) + len(part)))
            text += part
        if "c" in ends:
            links.append(Relation(source=ends["c"], target=ends["e"]))
    return Document(id=name, text=text.rstrip(), events=events, relations=links)


def read_written_causes() -> list[Document]:
    parts, chance = yaml.safe_load(PARTS.read_text(encoding="utf-8")), random.Random(0)
    stories = [story.split(" | ") for story in parts["stories"]]
    patterns = [(kind, pattern) for kind, uses in USES.items() for pattern in parts[kind] * uses]
    chance.shuffle(patterns)
    documents: list[Document] = []
    while patterns:
        size = chance.choice(SENTENCES)
        own, patterns = patterns[:size], patterns[size:]
        drawn = iter(chance.sample(stories, 2 * len(own)))
        passages = [_passage(*each, next(drawn), next(drawn), chance.choice(parts["frames"]), chance) for each in own]
        documents.append(marked_document(f"written-{len(documents) + 1}", passages))
    return documents


def _passage(kind: str, pattern: str, story: list[str], other: list[str], frame: str, chance: random.Random) -> str:
    forms = dict(zip("CcEe", story[:2] + (other if kind == "apart" else story)[2:], strict=True))
    if kind == "causal":
        forms = {slot: words.replace("[", f"[{slot.lower()}:") for slot, words in forms.items()}
    pattern = re.sub(r"<(\w+)>", r"[\1]" if chance.random() < 0.4 else r"\1", pattern)
    return re.sub(
        r"^(\[(?:\w:)?)?(\w)", lambda first: (first[1] or "") + first[2].upper(), frame.format(pattern.format(**forms))
    )
