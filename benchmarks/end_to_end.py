"""Causal F1 from raw text, on topics that no stage trained on, and what each stage costs. Run again to resume.

The detector and the coreference model train on the 21 ECB+ topics outside EventStoryLine, so one pair of them
serves every fold, and the chains that CHEER trains on are predicted out of fold.
"""

import argparse
import logging
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

from harness import CONFIGS, RESULTS

import coref.training
from coref import Resolver
from eig import Document, Pipeline, Relation, training
from eig.datasets.sources import load_documents
from eig.evaluation import score_links
from eig.evaluation.alignment import align
from eig.evaluation.causal import score_events
from eig.io import read, write
from eig.storage import write_json
from eig.training.chains import write_chains

RUN = Path("runs/end-to-end")
DEV_TOPICS = [2, 21, 34, 36]
INPUTS: dict[str, Callable[[Document], Document]] = {
    "gold events, gold chains": lambda each: each.replace(topic=None, relations=None),
    "gold events": lambda each: each.with_chains([None] * len(each.events or ())).replace(topic=None, relations=None),
    "raw text": lambda each: Document(id=each.id, text=each.text),
}


def train_first_stages(gold: list[Document]) -> None:
    topics = sorted({int(document.topic or 0) for document in gold})
    outside = [f"data.skip_topics={topics}", f"data.dev_topics={DEV_TOPICS}", "data.test_topics=[]"]
    training.train(CONFIGS / "detector.yaml", RUN / "detector", outside)
    coref.training.train(CONFIGS / "ecb-default.yaml", RUN / "coref", outside)
    write_chains(Resolver.load(RUN / "coref")(gold, use_topics=False, cache=True), CONFIGS / "esl.chains")


def predict_fold(fold: Path, gold: list[Document]) -> dict[str, list[Document]]:
    tested = {document.id for document in read(fold / "predictions.jsonl")}
    paths = {name: fold / f"{name.replace(',', '').replace(' ', '-')}.jsonl" for name in INPUTS}
    for name, path in paths.items():
        if not path.exists():
            pipeline = Pipeline.load(fold, coref_model=RUN / "coref", detector=RUN / "detector", cache=True)
            write(pipeline([INPUTS[name](document) for document in gold if document.id in tested]), path)
    return {name: list(read(path)) for name, path in paths.items()}


def each_to_the_next(document: Document) -> Document:
    return document.with_links(Relation(source=a.id, target=b.id) for a, b in pairwise(document.events or ()))


def earlier_as_cause(document: Document) -> Document:
    start = {event.id: event.start for event in document.events or ()}
    ends = (sorted((link.source, link.target), key=start.__getitem__) for link in document.links)
    return document.with_links(Relation(source=source, target=target) for source, target in ends)


def summary(gold: list[Document], predicted: list[Document]) -> dict[str, Any]:
    events = sum(len(document.events or ()) for document in predicted)
    return {
        **score_links(gold, predicted),
        "directed": score_links(gold, predicted, directed=True)["all"],
        "directed_earlier_as_cause": score_links(gold, map(earlier_as_cause, predicted), directed=True)["all"],
        "events": score_events(align(gold, predicted)),
        "links_per_event": sum(len(document.links) for document in predicted) / events,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chains-only", action="store_true", help="stop once the out-of-fold chains are written")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("eig.training").setLevel(logging.INFO)
    gold = load_documents("esl")
    train_first_stages(gold)
    if options.chains_only:
        return
    write_json(RESULTS / "esl-unseen-topics.json", training.train(CONFIGS / "esl-unseen-topics.yaml", RUN / "cheer"))
    folds = [predict_fold(fold, gold) for fold in sorted((RUN / "cheer").glob("fold-*"))]
    predicted = {name: [document for fold in folds for document in fold[name]] for name in INPUTS}
    predicted["raw text, each event linked to the next"] = list(map(each_to_the_next, predicted["raw text"]))
    tested = {document.id for document in predicted["raw text"]}
    gold = [document for document in gold if document.id in tested]
    write_json(RESULTS / "end-to-end.json", {name: summary(gold, each) for name, each in predicted.items()})


if __name__ == "__main__":
    main()
