"""The rows of CHEER's tables on EventStoryLine: how each is run, and what is kept of it."""

from collections.abc import Collection
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
from harness import CONFIGS, RESULTS

from eig import Relation, training
from eig.datasets.sources import load_documents
from eig.document import Document, by_id
from eig.evaluation import score_links
from eig.evaluation.causal import count_links
from eig.evaluation.comparison import paired_bootstrap
from eig.io import read
from eig.storage import write_json
from eig.training.causal_config import CausalRun
from eig.training.config import read_config
from eig.training.run_folder import PREDICTIONS, finished

RUNS, RESULT = Path("runs/causal-tables"), RESULTS / "causal-tables.json"
PAPER, LAPTOP = CONFIGS / "esl-paper-frozen.yaml", CONFIGS / "esl-shared-topics.yaml"
PROTOCOLS = ("shared-topics", "unseen-topics")
SCOPES = ("intra", "inter", "all")
NO_CENTRALITY, NO_WEIGHTS = "model.centrality=none", "model.edge_weights=false"
EVENT_GRAPH = "graph.edge_types=[E3, same_sentence, adjacent_sentence, same_lemma]"
ROWS = {
    "no-text": (PAPER, ["model.architecture=laptop", "model.reads_text=false"]),
    "encoder-only": (PAPER, ["model.layers=0", NO_CENTRALITY, "graph.edge_types=[]"]),
    "richgcn": (PAPER, ["model.aggregation=gcn", NO_CENTRALITY, EVENT_GRAPH]),
    "dsgcn": (PAPER, ["model.aggregation=filters", NO_CENTRALITY, EVENT_GRAPH]),
    "ergo": (PAPER, ["graph.edge_types=[E1]", NO_CENTRALITY, NO_WEIGHTS]),
    "cheer": (PAPER, []),
    "no-centrality": (PAPER, [NO_CENTRALITY]),
    "no-edge-features": (PAPER, [NO_WEIGHTS]),
    "no-coreference": (PAPER, ["data.chains=none"]),
    "gold-central": (PAPER, ["model.centrality=gold"]),
    "laptop": (LAPTOP, []),
}


def run(rows: Collection[str], seeds: int) -> None:
    """Seed by seed, so that an interrupted run has whole tables."""
    gold = by_id(load_documents("esl"))
    for seed in range(seeds):
        for protocol in PROTOCOLS:
            for row in rows:
                config, settings = ROWS[row]
                folder = RUNS / protocol / row / f"seed-{seed}"
                if not finished(folder):
                    training.train(config, folder, [*settings, f"data.protocol={protocol}", f"seed={seed}"])
        write_json(RESULT, {protocol: _table(protocol, gold) for protocol in PROTOCOLS})


def _table(protocol: str, gold: dict[str, Document]) -> dict[str, Any]:
    table: dict[str, Any] = {"op": {"seeds": [_every_candidate(gold)]}}
    counts = {}
    for row in ROWS:
        if folders := [each for each in sorted((RUNS / protocol / row).glob("seed-*")) if finished(each)]:
            kept = (*SCOPES, "central", "mean_of_folds", "dev_f1", "edge_weights")
            table[row] = {"seeds": [{k: v for k, v in finished(each).items() if k in kept} for each in folders]}
            counts[row] = np.array([_counts(gold, each) for each in folders])
    for row in counts.keys() - {"cheer"} if "cheer" in counts else ():
        table[row]["over_cheer"] = paired_bootstrap(counts["cheer"], counts[row])
    return table


def _counts(gold: dict[str, Document], folder: Path) -> list[tuple[int, ...]]:
    predicted = by_id(read(folder / PREDICTIONS))
    return [astuple(count_links(gold[name], predicted[name])["all"]) for name in sorted(predicted)]


def _every_candidate(gold: dict[str, Document]) -> dict[str, Any]:
    """OP: every candidate pair is called causal."""
    config = CausalRun.model_validate(read_config(PAPER)[0])
    tested, builder = (
        [each for each in gold.values() if each.topic not in config.data.dev_topics],
        config.graph.builder(),
    )
    predicted = []
    for document in tested:
        ids, pairs = [event.id for event in document.events or ()], builder(document, e1=False)["pair"].events
        predicted.append(document.with_links(Relation(source=ids[a], target=ids[b]) for a, b in pairs.tolist()))
    return score_links(tested, predicted)
