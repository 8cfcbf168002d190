"""Examples of inferences, in the paper's text format or as JSONL."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from coref.inferences.generator import Target
from eig.document import Document, Inferences
from eig.errors import InputError, located
from eig.io.decoding import read_text
from eig.io.jsonl import records
from eig.text import sentence_spans

WRITTEN_EXAMPLES = Path(__file__).with_name("model_written_examples.txt")
_FIELD = re.compile(r"^[ \t*]*(context|event|before|after)[ \t*]*:[ \t*]*", re.IGNORECASE | re.MULTILINE)


class Example(NamedTuple):
    target: Target
    inferences: Inferences


class _Row(BaseModel):
    version: Literal[1] = 1
    context: str
    event: str
    before: list[str]
    after: list[str]

    def example(self) -> Example:
        words = r"\s+".join(map(re.escape, self.event.split()))
        found = re.search(rf"(?<!\w){words}(?!\w)", self.context, re.IGNORECASE)
        if not words or not found:
            raise InputError(f"the event {self.event!r} is not in its context")
        return Example(Target.at(self.context, *found.span()), Inferences(before=self.before, after=self.after))


def read_examples(path: Path) -> list[Example]:
    text = read_text(path)
    examples = []
    if path.suffix.lower() in (".jsonl", ".json"):
        for place, line in records(text.split("\n"), path):
            with located(place):
                examples.append(_Row.model_validate_json(line).example())
    else:
        starts = [field.start() for field in _FIELD.finditer(text) if field[1].lower() == "context"]
        for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
            with located(f"{path}:{text.count(chr(10), 0, start) + 1}"):
                examples.append(_Row.model_validate(parse_fields(text[start:end])).example())
    if not examples:
        raise InputError(f"{path}: holds no example; each has the lines Context:, Event:, Before: and After:")
    return examples


def parse_fields(block: str) -> dict[str, str | list[str]]:
    """The fields of one example, up to its ``END``. Before and after are split into sentences."""
    _, *parts = _FIELD.split(re.split(r"(?:^|(?<=[.!?] ))END\s*$", block, flags=re.MULTILINE)[0])
    fields: dict[str, str | list[str]] = {}
    for name, value in zip(map(str.lower, parts[::2]), parts[1::2], strict=True):
        if name in ("context", "event"):
            fields.setdefault(name, value.strip())
        else:
            fields[name] = [*fields.get(name, []), *_sentences(value)]
    return fields


def _sentences(text: str) -> list[str]:
    lines = (re.sub(r"^\s*([-*•]|\d+[.)])\s+", "", line) for line in text.split("\n"))
    return [line[start:end] for line in lines for start, end in sentence_spans(Document(text=line))]


def format_target(target: Target) -> str:
    return f"Context: {target.context}\nEvent: {target.event}"


def format_inferences(inferences: Inferences) -> str:
    return f"Before: {' '.join(inferences.before)}\nAfter: {' '.join(inferences.after)}\nEND"
