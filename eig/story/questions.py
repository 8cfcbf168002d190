"""What led to an event, and what followed."""

from itertools import pairwise
from math import prod
from statistics import fmean
from typing import NamedTuple

import networkx

from eig.errors import InputError
from eig.story.graph import Evidence
from eig.text import lemma

MAX_STEPS = 4
BEAM = 50  # paths kept at each length


class Path(NamedTuple):
    """Chains from the first cause to the last effect, with the best evidence for each step."""

    chains: tuple[str, ...]
    labels: tuple[str, ...]
    score: float
    evidence: tuple[Evidence, ...]


class Answer(NamedTuple):
    """``causes`` and ``effects`` are single steps; ``paths`` are longer, and start or end at the event."""

    chain: str
    label: str
    causes: list[Path]
    effects: list[Path]
    paths: list[Path]


def why(graph: networkx.DiGraph, word: str, *, limit: int = 5) -> list[Answer]:
    """An answer for each chain that ``word`` names in a story graph: first the well linked and mostly so named.

    ``word`` is a chain's id, or any form of words in one of its mentions. A path's score is the product of its
    steps' scores, and each list holds the best ``limit``.
    """
    wanted = f" {lemma(word)} "
    share = {
        chain: chain == word or fmean(wanted in f" {lemma(mention.words)} " for mention in node["mentions"])
        for chain, node in graph.nodes(data=True)
    }
    chains = [chain for chain in graph if share[chain]]
    if not chains:
        best = sorted(graph, key=lambda chain: -graph.degree(chain))[:5]
        hint = ", ".join(dict.fromkeys(repr(graph.nodes[chain]["mentions"][0].words) for chain in best))
        raise InputError(f"no event is called {word!r}" + (f"; try {hint}" if hint else ""))
    answers = []
    for chain in sorted(chains, key=lambda chain: -share[chain] * graph.degree(chain, weight="score")):
        (causes, *earlier), (effects, *later) = (
            _walks(graph, chain, backward=True),
            _walks(graph, chain, backward=False),
        )
        paths = sorted((path for level in earlier + later for path in level), key=lambda path: -path.score)
        answers.append(Answer(chain, graph.nodes[chain]["label"], causes[:limit], effects[:limit], paths[:limit]))
    return answers


def _walks(graph: networkx.DiGraph, chain: str, *, backward: bool) -> list[list[Path]]:
    """The paths of each length that end (or start) at ``chain``, best first."""
    levels: list[list[Path]] = []
    walks: list[tuple[str, ...]] = [(chain,)]
    for _ in range(MAX_STEPS):
        longer: list[tuple[str, ...]] = []
        for walk in walks:
            steps = graph.predecessors(walk[0]) if backward else graph.successors(walk[-1])
            longer += [(step, *walk) if backward else (*walk, step) for step in steps if step not in walk]
        levels.append(sorted((_path(graph, walk) for walk in longer), key=lambda path: -path.score))
        walks = [path.chains for path in levels[-1][:BEAM]]
    return levels


def _path(graph: networkx.DiGraph, chains: tuple[str, ...]) -> Path:
    edges = [graph.edges[step] for step in pairwise(chains)]
    labels = tuple(graph.nodes[chain]["label"] for chain in chains)
    return Path(chains, labels, prod(edge["score"] for edge in edges), tuple(edge["evidence"][0] for edge in edges))
