"""Sentences, words and lemmas, by character offsets."""

import re
from bisect import bisect_right
from functools import lru_cache

import sentencex
import simplemma

from eig.document import Document, Span

WORD = re.compile(r"\w+")
TOKEN = re.compile(r"\w+|\S")
CLAUSE_BREAK = re.compile(r"[,:](?!\d)|[;\"“”()]| - |\b(?:after|before|when|while|but|and|that|which|who|as|because)\b")


def sentence_spans(document: Document) -> list[Span]:
    """The document's own sentences, or a splitter's. Every event lies within one of them."""
    spans = document.sentences or _split(document.text)
    merged: list[Span] = []
    for start, end in sorted([*spans, *((event.start, event.end) for event in document.events or ())]):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


@lru_cache(maxsize=256)
def _split(text: str) -> list[Span]:
    spans = []
    # Line ends go last in each run of white space, so that a blank line is one however it was saved.
    plain = re.sub(r"\s{2,}", lambda run: ("\n" * run[0].count("\n")).rjust(len(run[0])), text)
    for boundary in sentencex.get_sentence_boundaries("en", plain):
        piece = text[boundary["start_index"] : boundary["end_index"]]
        if stripped := piece.strip():
            start = boundary["start_index"] + piece.index(stripped)
            spans.append((start, start + len(stripped)))
    return spans


def sentence_numbers(document: Document) -> list[int]:
    """For each event, its sentence's place in :func:`sentence_spans`."""
    starts = [start for start, _ in sentence_spans(document)]
    return [bisect_right(starts, event.start) - 1 for event in document.events or ()]


def event_sentences(document: Document) -> list[Span]:
    """For each event, the span of its sentence."""
    spans = sentence_spans(document)
    return [spans[number] for number in sentence_numbers(document)]


@lru_cache(maxsize=2**16)
def lemma(words: str) -> str:
    """The dictionary form of a word or phrase, in lower case."""
    found = WORD.findall(words.lower())
    return " ".join(simplemma.lemmatize(word, lang="en").lower() for word in found) or words


def annotated_sentences(document: Document) -> list[Span]:
    """The sentences in which every event is marked."""
    if document.annotated is None or document.sentences is None:
        return sentence_spans(document)
    return [document.sentences[number] for number in sorted(set(document.annotated))]


def natural_order(name: str | None) -> list[int | str]:
    """A sort key that puts ``2`` before ``10``."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", name or ""))]
