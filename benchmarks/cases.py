"""A causal model on the model-written cases of cases.txt, by kind. Their two events are marked."""

import argparse
import json
from pathlib import Path

from harness import RESULTS

from eig import Document, Pipeline
from eig.datasets.written_causes import marked_document
from eig.storage import write_json


def read_cases() -> dict[str, list[Document]]:
    _, *sections = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split("\n= ")
    kinds = {kind: lines for kind, *lines in map(str.splitlines, sections)}
    return {kind: [marked_document(line, [line]) for line in lines if line] for kind, lines in kinds.items()}


def is_right(pipeline: Pipeline, case: Document) -> bool:
    """The link and its direction, or no link. Each case is alone, so that none helps another."""
    (found,) = pipeline(case.with_links([]))
    return [(link.source, link.target) for link in found.links] == [(link.source, link.target) for link in case.links]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a model folder; by default the shipped one, whose result is kept")
    options = parser.parse_args()
    pipeline, result = Pipeline.load(options.model), {}
    for kind, cases in read_cases().items():
        wrong = [case.text for case in cases if not is_right(pipeline, case)]
        result[kind] = {"cases": len(cases), "right": len(cases) - len(wrong), "wrong": wrong}
    if not options.model:
        write_json(RESULTS / "cases.json", result)
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
