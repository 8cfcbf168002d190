"""CoNLL-2012 files, of which only the last column, coreference, is read."""

import re
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import NamedTuple, TextIO

from coref.metrics.clusters import Clusters
from eig.document import Document
from eig.errors import InputError, located
from eig.io.decoding import read_text
from eig.text import TOKEN, sentence_spans

_BEGIN = re.compile(r"#\s*begin document\s*(.*)", re.IGNORECASE)
_END = re.compile(r"#\s*end document", re.IGNORECASE)
_BRACKET = re.compile(r"\(([^\s()|]+)(\))?|([^\s()|]+)\)")


class Part(NamedTuple):
    """What stands between ``#begin document`` and ``#end document``. A mention is its first and last token."""

    tokens: int
    clusters: Clusters


def is_conll(path: Path) -> bool:
    return path.is_file() and bool(_BEGIN.search(read_text(path)[:2000].partition("{")[0]))


def read_conll(path: Path) -> dict[str, Part]:
    parts: dict[str, list[tuple[int, str]]] = {}
    rows = None
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), start=1):
        if begin := _BEGIN.match(line):
            name = " ".join(begin[1].split())
            if name in parts:
                raise InputError(f"{path}:{number}: a second document is named {name}")
            rows = parts[name] = []
        elif _END.match(line):
            rows = None
        elif line and not line.startswith("#"):
            if rows is None:
                raise InputError(f"{path}:{number}: a token stands outside '#begin document' and '#end document'")
            rows.append((number, line.split()[-1]))
    return {name: Part(len(rows), _clusters(rows, path)) for name, rows in parts.items()}


def _clusters(rows: list[tuple[int, str]], path: Path) -> Clusters:
    clusters: dict[str, list[Hashable]] = {}
    opened: dict[str, list[int]] = {}
    for token, (number, column) in enumerate(rows):
        with located(f"{path}:{number}"):
            if _BRACKET.sub("", column).strip("|") not in ("", "-", "_", "*"):
                raise InputError(f"{column!r} is no coreference mark")
            for opening, closed, closing in _BRACKET.findall(column):
                if opening:
                    clusters.setdefault(opening, [])
                    opened.setdefault(opening, []).append(token)
                if chain := closing or (closed and opening):
                    if not opened.get(chain):
                        raise InputError(f"the bracket of chain {chain} closes, but was never opened")
                    clusters[chain].append((opened[chain].pop(), token))
    for chain, starts in opened.items():
        if starts:
            raise InputError(f"{path}:{rows[starts[0]][0]}: the bracket of chain {chain} is never closed")
    return list(clusters.values())


def aligned_parts(gold: Path, predicted: Path) -> list[tuple[Clusters, Clusters]]:
    """A gold document that the predictions lack counts as missed, as in the reference scorer."""
    references, outputs = read_conll(gold), read_conll(predicted)
    for name, output in outputs.items():
        if name not in references:
            raise InputError(f"{predicted}: the document {name} is not in {gold}")
        if output.tokens != references[name].tokens:
            raise InputError(f"{predicted}: {name} has {output.tokens} tokens, and {references[name].tokens} in {gold}")
    if not any(part.clusters for part in references.values()):
        raise InputError(f"{gold}: has no chains, so there is nothing to score against")
    return [(part.clusters, outputs[name].clusters if name in outputs else []) for name, part in references.items()]


def write_conll(documents: Iterable[Document], file: TextIO) -> None:
    """All documents as one CoNLL document, in order of id, since chains cross them."""
    numbers: dict[Hashable, int] = {}
    file.write("#begin document (corpus); part 000\n")
    for document in sorted(documents, key=lambda each: each.id):
        name = re.sub(r"\s|^#", "_", document.id) or "_"
        events = [
            (e.start, e.end, numbers.setdefault(e.chain or (document.id, e.id), len(numbers)))
            for e in document.events or ()
        ]
        for sentence in sentence_spans(document):
            own = [event for event in events if sentence[0] <= event[0] < sentence[1]]
            tokens = [token.span() for token in TOKEN.finditer(document.text, *sentence)]
            for at, (span, marks) in enumerate(zip(tokens, _marks(tokens, own), strict=True)):
                file.write(f"{name}\t0\t{at}\t{document.text[span[0] : span[1]]}\t{'|'.join(marks) or '-'}\n")
            file.write("\n")
    file.write("#end document\n")


def _marks(tokens: list[tuple[int, int]], events: list[tuple[int, int, int]]) -> list[list[str]]:
    marks: list[list[str]] = [[] for _ in tokens]
    for start, end, chain in sorted(events):
        first, *rest = (at for at, token in enumerate(tokens) if token[0] < end and start < token[1])
        marks[first].append(f"({chain}" if rest else f"({chain})")
        if rest:
            marks[rest[-1]].append(f"{chain})")
    return marks
