"""The shipped coreference model on ECB+ test without topics, as unrelated real articles are mixed in."""

import argparse
import json
from collections import Counter
from typing import Any

import networkx
from harness import RESULTS

from coref import Resolver
from coref.grouping import group_documents
from coref.metrics import score_chains
from eig import Document
from eig.datasets.sources import load_documents
from eig.nn.encoder import TextEncoder
from eig.nn.reader import Reader
from eig.storage import write_json

ADDED = ["ctb", "ecb-dev", "ecb-train"]


def pairs_within(sizes: Counter) -> int:
    return sum(size * (size - 1) // 2 for size in sizes.values())


def measure(resolver: Resolver, reader: Reader, test: list[Document], others: list[Document]) -> dict[str, Any]:
    documents, tested = [*test, *others], {each.id for each in test}
    grouped, retrieved, connected, predicted = 0, 0, 0, []
    for members in group_documents(documents, use_topics=False):
        if members[0] >= len(test):
            continue
        group = [documents[at] for at in members]
        encoded, blank = reader(group), [each.with_chains([None] * len(each.events or ())) for each in group]
        predicted += [each for each in resolver.resolve(blank, encoded, reader) if each.id in tested]
        gold = [event.chain if each.id in tested else None for each in group for event in each.events or ()]
        candidates = resolver.group(blank, encoded, reader).graph["pair"].events.tolist() if gold else []
        found = networkx.Graph((one, other) for one, other in candidates if gold[one] and gold[one] == gold[other])
        grouped += pairs_within(Counter(filter(None, gold)))
        retrieved += found.number_of_edges()
        connected += pairs_within(Counter(dict(enumerate(map(len, networkx.connected_components(found))))))
    wanted = pairs_within(Counter(event.chain for each in test for event in each.events or () if event.chain))
    recall = {"grouped": grouped / wanted, "candidates": retrieved / wanted, "connected": connected / wanted}
    return {"added": len(others), "recall": recall, "conll_f1": score_chains(test, predicted)["conll_f1"]}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    resolver, test = Resolver.load(), load_documents("ecb-test")
    reader, others = Reader(TextEncoder(resolver.settings.encoder), cache=True), []
    rows = [measure(resolver, reader, test, others)]
    for source in ADDED:
        others += load_documents(source)
        rows.append(measure(resolver, reader, test, others))
    write_json(RESULTS / "retrieval.json", rows)
    print(json.dumps(rows, indent=2))


if __name__ == "__main__":
    main()
