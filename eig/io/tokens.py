"""Text from tokens."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from eig.document import Span

# Spacing as people type it, so that a model trained on tokens meets the same text in use.
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]]+|['’](s|re|ve|ll|d|m)|n['’]t", re.IGNORECASE)
_NO_SPACE_AFTER = ("(", "[", "$")


class Layout(NamedTuple):
    text: str
    sentences: list[Span]
    tokens: list[list[Span]]


def lay_out(sentences: Iterable[Iterable[str]]) -> Layout:
    """One sentence a line. ``tokens`` has a row for every sentence, empty ones too."""
    lines, spans, tokens, start = [], [], [], 0
    for sentence in sentences:
        line, row, previous = "", [], None
        for token in sentence:
            if previous is not None and previous not in _NO_SPACE_AFTER and not _NO_SPACE_BEFORE.fullmatch(token):
                line += " "
            row.append((start + len(line), start + len(line) + len(token)))
            line, previous = line + token, token
        tokens.append(row)
        if line:
            lines.append(line)
            spans.append((start, start + len(line)))
            start += len(line) + 1
    return Layout("\n".join(lines), spans, tokens)
