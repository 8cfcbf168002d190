"""Predicted chains for Causal-TimeBank, which has none.

As in CHEER, they come from the coreference class of a model trained on EventStoryLine. The shipped coreference
model stands in for the paper's CoreNLP supplement.
"""

import argparse
from pathlib import Path

import networkx
from harness import CONFIGS

from coref import Resolver
from eig import training
from eig.datasets.sources import load_documents
from eig.models import Linker
from eig.nn.encoder import TextEncoder
from eig.nn.reader import Reader
from eig.training.chains import write_chains

RUN = Path("runs/ctb-chains")
# Without E3 the paper's architecture sees chains only as labels, so it has to predict them.
SETTINGS = [
    "data.protocol=null",
    "graph={edge_types: [E1, E21, E22], reach: 50}",
    "encoder={layers: [8, 12], attention: [5, 6, 7, 8, 9, 10]}",
]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    training.train(CONFIGS / "esl-paper-frozen.yaml", RUN, SETTINGS)
    linker, resolver, chained = Linker.load(RUN), Resolver.load(), []
    reader = Reader(TextEncoder(linker.settings.encoder), cache=True)
    for document in load_documents("ctb"):
        encoded, graph = reader([document]), linker.graph(document)
        (scores,) = linker.score([document], [graph], encoded)
        (resolved,) = resolver.resolve([document], encoded, reader)
        chains, joined = [event.chain for event in resolved.events or ()], networkx.utils.UnionFind()
        for one, other in graph["pair"].events[scores.coreferent].tolist():
            joined.union(chains[one], chains[other])
        first: dict[object, str | None] = {}
        chained.append(document.with_chains(first.setdefault(joined[chain], chain) for chain in chains))
    write_chains(chained, CONFIGS / "ctb.chains")


if __name__ == "__main__":
    main()
