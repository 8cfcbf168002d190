"""What a CHEER run reports."""

import logging
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from eig.document import Document
from eig.evaluation.alignment import align
from eig.evaluation.causal import pooled_scores, score_events
from eig.evaluation.comparison import mean_edge_weights
from eig.training.causal_config import CausalRun

logger = logging.getLogger(__name__)


def causal_metrics(config: CausalRun, gold: Sequence[Document], predictions: Sequence[Document]) -> dict[str, Any]:
    pairs = align(gold, predictions)
    if not any(document.links for document in predictions):
        logger.warning("no causal link was predicted, so every score is 0")
    given = {
        "events": True,
        "chains": config.data.chains == "gold" and any(e.chain for each in gold for e in each.events or ()),
        "event kinds": bool(config.graph.skip_kinds),
        "central events": config.model.centrality == "gold",
        **{f"{each.name} edges": each.gold for each in config.graph.builder().edge_types},
    }
    metrics = {
        "protocol": config.data.protocol or config.data.scored_on,
        "encoder": config.encoder.name,
        "gold_inputs": [name for name, is_gold in given.items() if is_gold],
        **pooled_scores(pairs),
    }
    if config.loss.direction:
        metrics["directed"] = pooled_scores(pairs, directed=True)
    if config.model.centrality == "predicted" and any(e.central for each in gold for e in each.events or ()):
        metrics["central"] = score_events(pairs, central=True)
    return metrics


def over_folds(results: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {
        "dev_f1": fmean(each["dev_f1"] for each in results),
        "mean_of_folds": {scope: fmean(each[scope]["f1"] for each in results) for scope in ("intra", "inter", "all")},
        "fold_f1": [each["all"]["f1"] for each in results],
        "edge_weights": mean_edge_weights(results),
    }
