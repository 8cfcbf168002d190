"""Examples of before and after, drawn from public corpora. Related examples stay next to each other."""

import json
import random
import re
from collections.abc import Callable, Iterator

from coref.inferences.examples import WRITTEN_EXAMPLES, Example, read_examples
from coref.inferences.generator import Target, targets_of
from eig.datasets.archive import Archive
from eig.datasets.event_story_line import read_event_story_line
from eig.document import BEFORE, CAUSAL, Document, Event, Inferences
from eig.text import CLAUSE_BREAK

ATOMIC = Archive(
    "allenai/comet-atomic-2020",
    "33129ff9fbab126a98ce03f10017c405a553aeab",
    r"system_eval/test\.tsv",
    "26f96d82a74aac8e3772b92f2706830826db88d33d28530ec8cd9ec81195719f",
)
TORQUE = Archive(
    "qiangning/TORQUE-dataset",
    "ab27019cc6a317fde3c879900499f02acce8b16d",
    r"data/dev\.json",
    "cdbed788b18f0e063d30839c880b78502b1a99ee3b0aac2f782c3b6712582bd3",
)
# EventStoryLine's topics that ECB+ uses for training.
STORY_TOPICS = [str(topic) for topic in (1, 3, 4, 7, 8, 13, 14, 16, 19, 20, 22, 24, 30, 32, 33)]
_ATOMIC_SIDES = {"isAfter": "before", "xNeed": "before", "isBefore": "after", "xEffect": "after"}
_NAMES = ("Alex", "Maria", "Sam", "Chen", "Priya", "Omar", "Kate", "Tom", "Lena", "Jordan", "Nina", "Paul")


def atomic() -> Iterator[Example]:
    (table,) = ATOMIC.read().values()
    for line in sorted(table.decode().splitlines()):
        prompt, _, tails = line.partition("\t")
        head, _, relation = prompt.partition(" @@ ")
        if relation not in _ATOMIC_SIDES or not (verb := re.match(r"PersonX (\w+)", head)):
            continue
        names = dict(zip("xyz", random.Random(head).sample(_NAMES, 3), strict=True))
        kept = [tail.strip() for tail in tails.split("|") if tail.strip(" .").lower() not in ("", "none")]
        if sentences := [_sentence(_named(_with_subject(tail), names)) for tail in kept]:
            target = Target(f"{names['x']} ", verb[1], _named(head[verb.end() :], names) + ".")
            yield Example(target, Inferences.model_validate({_ATOMIC_SIDES[relation]: sentences}))


def _with_subject(tail: str) -> str:
    if re.match(r"(person ?[xyz]|[xyz]|he|she|they|the|his|her|their|it)\b", tail, re.IGNORECASE):
        return tail
    tail = tail[0].lower() + tail[1:]
    inflected = tail.split()[0].endswith(("s", "ed"))
    return f"PersonX {tail}" if inflected else f"PersonX has to {tail.removeprefix('to ')}"


def _named(text: str, names: dict[str, str]) -> str:
    text = re.sub(r"\b(?:person ?)?([xyz])\b", lambda found: names[found[1].lower()], text, flags=re.IGNORECASE)
    return text.replace("___", "something")


def torque() -> Iterator[Example]:
    """A question such as "What happened before he left?" counts if it names exactly one of the passage's events."""
    (data,) = TORQUE.read().values()
    for passage in json.loads(data).values():
        text = passage["passage"]
        spans = dict.fromkeys(passage["events"]["answer"]["indices"])
        events = [Event(start=start, end=end) for start, end in (span.strip("()").split(",") for span in spans)]
        targets = dict(zip(spans, targets_of(Document(text=text, events=events)), strict=True))
        order = []
        for question, reply in passage["question_answer_pairs"].items():
            asked = re.fullmatch(
                r"What (?:events? )?(?:happened|started|began|will happen) (before|after) (.*)", question
            )
            named = [each for each in targets.values() if asked and each.event in re.findall(r"\w+", asked[2])]
            if asked and len(named) == 1:
                for other in filter(None, map(targets.get, reply["answer"]["indices"])):
                    order.append((other, named[0]) if asked[1] == "before" else (named[0], other))
        yield from _from_order(order)


def story_line() -> Iterator[Example]:
    """The XML's own plot and temporal links, never those extended along chains."""
    for document in read_event_story_line(extended=False)[0]:
        if document.topic in STORY_TOPICS:
            targets = dict(zip((event.id for event in document.events or ()), targets_of(document), strict=True))
            links = [each for each in document.relations or () if each.type in (CAUSAL, BEFORE)]
            yield from _from_order([(targets[e.source], targets[e.target]) for e in links if e.directed is not False])


def _from_order(order: list[tuple[Target, Target]]) -> Iterator[Example]:
    found: dict[Target, Inferences] = {}
    # A link within one sentence would teach the model to copy its input.
    for earlier, later in (link for link in dict.fromkeys(order) if link[0].context != link[1].context):
        if (clause := _clause(later)) and later.event not in earlier.context:
            found.setdefault(earlier, Inferences()).after.append(clause)
        if (clause := _clause(earlier)) and earlier.event not in later.context:
            found.setdefault(later, Inferences()).before.append(clause)
    return (Example(*item) for item in found.items())


def _clause(target: Target) -> str | None:
    """The words around an event, up to the nearest clause breaks, if they make a short sentence."""
    left = CLAUSE_BREAK.split(target.left)[-1].split()[-4:]
    right = CLAUSE_BREAK.split(target.right)[0].split()[:3]
    while right and len(right[-1]) <= 3 and right[-1].islower():  # a dangling "in the"
        right.pop()
    return _sentence(" ".join([*left, target.event, *right])) if left and len(left + right) >= 2 else None


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:].rstrip(". ") + "."


SOURCES: dict[str, Callable[[], Iterator[Example]]] = {
    "atomic": atomic,
    "torque": torque,
    "esl": story_line,
    "written": lambda: iter(read_examples(WRITTEN_EXAMPLES)),
}
