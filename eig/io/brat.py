"""brat standoff: a text file, and beside it a file of annotations."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote

import networkx

from eig.document import CAUSAL, Document, Event, Relation
from eig.errors import InputError, located
from eig.io.decoding import decode, read_bytes, read_text, unix_lines

logger = logging.getLogger(__name__)

_CAUSAL_NAMES = ("causal", "cause", "causes", "clink", "precondition")
_UNDIRECTED = "_undirected"
_CONFIGURATION = """[entities]
Event
[events]
[attributes]
Central\tArg:Event
[relations]
"""
_SPAN = re.compile(r"(T\S*)\s+(\S+) +(\d+ \d+(?:; ?\d+ \d+)*)(?:\s+(.*))?")
_TRIGGER = re.compile(r"(E\S*)\s+[^:\s]+:(\S+).*")
_RELATION = re.compile(r"R\S*\s+(\S+)\s+[^:\s]+:(\S+)\s+[^:\s]+:(\S+)\s*")
_SAME = re.compile(r"\*\s+\S+\s+(.+)")
_CHAIN = re.compile(r"N\S*\s+Reference (\S+) chain:(\S+).*")
_CENTRAL = re.compile(r"[AM]\S*\s+Central (\S+)\s*", re.IGNORECASE)


def is_companion(file: Path) -> bool:
    """Whether the file is part of a brat collection, and not a document of its own."""
    if file.suffix.lower() == ".txt":
        return any(file.with_suffix(suffix).exists() for suffix in (".ann", ".ANN"))
    return file.name in ("annotation.conf", "visual.conf", "tools.conf")


def read_brat(path: Path, name: str, encoding: str) -> Document:
    """Events are the triggers of ``E`` lines and the spans typed ``Event``; where there are none, all spans."""
    lines = dict(
        enumerate(read_text(path.with_suffix(".ann") if path.suffix == ".txt" else path, encoding).split("\n"), 1)
    )
    for number, line in lines.items():
        pattern = {"T": _SPAN, "E": _TRIGGER, "R": _RELATION, "*": _SAME}.get(line.strip()[:1])
        if not pattern.fullmatch(line.strip()) if pattern else not re.match(r"\s*([AMN#]\d*\s|$)", line):
            raise InputError(f"{path}:{number}: not a brat annotation")

    def rows(pattern: re.Pattern[str]) -> dict[int, tuple[str, ...]]:
        return {at: found.groups("") for at, line in lines.items() if (found := pattern.fullmatch(line.strip()))}

    spans, alias = rows(_SPAN), {row[0]: row[1] for row in rows(_TRIGGER).values()}
    marked = {at: row for at, row in spans.items() if row[0] in alias.values() or row[1].lower() == "event"}
    events = {at: _event(*row[:3]) for at, row in (marked or spans).items()}
    text = _text(path, encoding, {at: (event, spans[at][3]) for at, event in events.items()})
    alias |= {row[0]: row[0] for row in spans.values()}
    ids = {event.id for event in events.values()}

    def ends(at: int, names: Iterable[str]) -> list[str]:
        if unknown := [each for each in names if each not in alias]:
            raise InputError(f"{path}:{at}: the annotation {unknown[0]!r} does not exist")
        return [alias[each] for each in names if alias[each] in ids]

    same, relations = networkx.Graph(), []
    for at, (members,) in rows(_SAME).items():
        networkx.add_path(same, ends(at, members.split()))
    for at, (label, *arguments) in rows(_RELATION).items():
        if len(found := ends(at, arguments)) < 2:
            logger.warning("%s:%d: dropped a relation with an end that is no event", path, at)
        elif label.lower().startswith("coref"):
            same.add_edge(*found)
        else:
            kind = label.lower().removesuffix(_UNDIRECTED)
            directed = False if label.lower() != kind else None
            relations.append(
                Relation(
                    type=CAUSAL if kind in _CAUSAL_NAMES else kind,
                    source=found[0],
                    target=found[1],
                    directed=directed,
                )
            )
    chains = {event: f"{name}:{min(group)}" for group in networkx.connected_components(same) for event in group}
    chains |= {alias.get(event, ""): unquote(chain) for event, chain in rows(_CHAIN).values()}
    central = {alias.get(event) for (event,) in rows(_CENTRAL).values()}
    with located(path):
        listed = [
            each.replace(chain=chains.get(each.id), central=each.id in central or None) for each in events.values()
        ]
        return Document(id=name, text=text, events=listed, relations=relations)


def _event(name: str, kind: str, offsets: str) -> Event:
    pieces = sorted((int(start), int(end)) for start, end in map(str.split, offsets.split(";")))
    spans = pieces if len(pieces) > 1 else None
    return Event(
        id=name,
        start=pieces[0][0],
        end=pieces[-1][1],
        spans=spans,
        kind=None if kind.lower() == "event" else kind,
    )


def _text(path: Path, encoding: str, quoted: dict[int, tuple[Event, str]]) -> str:
    """The text as the offsets count it: its line ends may have changed since it was annotated."""
    source = path.with_suffix(".txt")
    saved = decode(read_bytes(source), source, encoding)
    for text in (unix_lines(saved), saved):
        wrong = [
            at
            for at, (event, words) in quoted.items()
            if words and " ".join(text[start:end] for start, end in event.pieces).split() != words.split()
        ]
        if not wrong:
            return text
    raise InputError(f"{path}:{wrong[0]}: its offsets in {source.name} do not hold {quoted[wrong[0]][1]!r}")


def write_brat(documents: Iterable[Document], folder: Path) -> None:
    folder.mkdir()
    labels: set[str] = set()
    for document in documents:
        stem = re.sub(r"^\.", "%2E", quote(document.id, safe=" ")) or "document"
        for suffix, content in (
            (".txt", document.text),
            (".ann", "".join(f"{line}\n" for line in _lines(document))),
        ):
            with (folder / (stem + suffix)).open("x", encoding="utf-8", newline="") as file:
                file.write(content)
        labels.update(map(_label, document.relations or ()))
    declared = "".join(f"{label}\tArg1:Event, Arg2:Event\n" for label in sorted(labels))
    (folder / "annotation.conf").write_text(_CONFIGURATION + declared, encoding="utf-8")


def _label(relation: Relation) -> str:
    return (re.sub(r"\W", "_", relation.type).capitalize() or "Related") + _UNDIRECTED * (relation.directed is False)


def _lines(document: Document) -> Iterator[str]:
    number = {event.id: at for at, event in enumerate(document.events or (), start=1)}
    for event in document.events or ():
        at, words = number[event.id], re.sub(r"\s", " ", event.words)
        yield f"T{at}\tEvent {';'.join(f'{start} {end}' for start, end in event.pieces)}\t{words}"
        if event.chain:
            yield f"N{at}\tReference T{at} chain:{quote(event.chain, safe='')}\t{words}"
        if event.central:
            yield f"A{at}\tCentral T{at}"
    for at, relation in enumerate(document.relations or (), start=1):
        yield f"R{at}\t{_label(relation)} Arg1:T{number[relation.source]} Arg2:T{number[relation.target]}"
