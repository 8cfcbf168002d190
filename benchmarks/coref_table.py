"""The coreference paper's table on ECB+ test, with a control for the inferences' content. Run again to resume.

The control gives each mention another mention's inferences. With --generators, the intra-span scorer is
trained on each generator's inferences instead, as in the paper's Table 5.
"""

import argparse
import logging
from pathlib import Path
from typing import Any

from harness import CONFIGS, RESULTS

from coref.metrics import score_chains
from coref.training import train
from eig.datasets.sources import load_documents
from eig.storage import write_json
from eig.text import lemma

ROWS = {
    "baseline": ["model.variant=baseline"],
    "intra-span": ["model.variant=intra-span"],
    "inter-span": ["model.variant=inter-span"],
    "intra-span-control": ["model.variant=intra-span", "data.shuffle_inferences=true"],
}
LEVELS = {"pooled": False, "topic_mean": True}


def lemma_row() -> dict[str, Any]:
    gold = load_documents("ecb-test")
    found = [each.with_chains(f"{each.topic} {lemma(event.words)}" for event in each.events or ()) for each in gold]
    return {
        level: {"mean": score_chains(gold, found, by_topic=by_topic)["conll_f1"]} for level, by_topic in LEVELS.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--config", type=Path, default=CONFIGS / "ecb-laptop.yaml")
    parser.add_argument("--generators", nargs="+", default=[], metavar="ROW=FILE", help="outputs of `eig coref infer`")
    parser.add_argument("--name", default="coref-table", help="names the run folder and the result")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("coref").setLevel(logging.INFO)
    sources = {name: [f"data.source={file}"] for name, _, file in (each.partition("=") for each in options.generators)}
    rows = {"baseline": [*next(iter(sources.values())), *ROWS["baseline"]], **sources} if sources else ROWS
    table = {} if sources else {"lemma": lemma_row()}
    for name, settings in rows.items():
        table[name] = train(options.config, Path("runs", options.name, name), [*options.overrides, *settings])["seeds"]
        write_json(RESULTS / f"{options.name}.json", table)
    print("| CoNLL F1 | pooled | mean of topics |\n|---|---|---|")
    for name, row in table.items():
        cells = (
            f"{100 * each['mean']:.1f}" + (f" ± {100 * each['deviation']:.1f}" if "deviation" in each else "")
            for each in row.values()
        )
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
