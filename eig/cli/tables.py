"""Results for a person at a terminal."""

import re
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from eig.document import Document


def plain(text: object) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", str(text))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    table = Table(box=box.SIMPLE_HEAD, title=title and Text(plain(title)), title_justify="left", pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*(Text(f"{cell:.2f}" if isinstance(cell, float) else plain(cell)) for cell in row))
    Console().print(table)


def print_links(documents: Iterable[Document]) -> None:
    from eig.text import event_sentences

    for document in documents:
        if not document.links:
            print(f"{plain(document.id)}: no causal links")
            continue
        events = {event.id: event for event in document.events or ()}
        sentence = dict(zip(events, event_sentences(document), strict=True))
        rows = []
        for link in sorted(document.links, key=lambda link: -(link.score or 0)):
            shared = sentence[link.source] == sentence[link.target]
            evidence = document.text[slice(*sentence[link.source])] if shared else "(across sentences)"
            rows.append((events[link.source].words, events[link.target].words, link.score or "", evidence))
        print_table(("cause", "effect", "score", "sentence"), rows, document.id)


def print_chains(documents: Iterable[Document]) -> None:
    chains: dict[str | None, list[str]] = {}
    for document in documents:
        for event in document.events or ():
            chains.setdefault(event.chain, []).append(f"{event.words} ({document.id})")
    rows = [(chain, ", ".join(mentions)) for chain, mentions in chains.items() if len(mentions) > 1]
    print_table(("chain", "mentions"), rows)
    print(f"{len(chains) - len(rows)} other events are mentioned once")


def print_inferences(documents: Iterable[Document]) -> None:
    for document in documents:
        found = ((event.words, event.inferences) for event in document.events or () if event.inferences)
        rows = [(words, " ".join(each.before), " ".join(each.after)) for words, each in found]
        print_table(("event", "before", "after"), rows, document.id)


def print_scores(scores: Mapping[str, Mapping[str, float]]) -> None:
    print_table(
        ("", "precision", "recall", "F1"),
        ((name, *(f"{100 * v:.1f}" for v in each.values())) for name, each in scores.items()),
    )
