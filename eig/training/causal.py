"""A CHEER run: one model, or one for each fold."""

import logging
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from eig.datasets import DocumentDataset
from eig.datasets.splits import Fold
from eig.document import Document
from eig.errors import InputError
from eig.evaluation.alignment import align
from eig.evaluation.causal import pooled_scores, score_events
from eig.evaluation.comparison import mean_edge_weights
from eig.graph.assembly import without_labels
from eig.graph.builder import CAUSAL
from eig.io import read
from eig.models.folder import save_model, trained_weights
from eig.models.linker import KIND, Linker, LinkerSettings
from eig.nn.eig_conv import edge_weights
from eig.nn.encoder import TextEncoder
from eig.nn.hub import default_device
from eig.nn.reader import Reader
from eig.storage import cache_root
from eig.training.causal_config import CausalRun
from eig.training.causal_task import CausalTask, Examples
from eig.training.data import contents, topics_of
from eig.training.loop import fit
from eig.training.run_folder import METRICS, PREDICTIONS, adopt_model, open_run, read_json, write_results

logger = logging.getLogger(__name__)


def train_causal(config: CausalRun, folder: Path) -> dict[str, Any]:
    """Train and score as ``config`` says, going on from whatever ``folder`` holds. Returns the metrics."""
    gold = config.data.load()
    folds = config.data.parts(gold)
    documents = config.data.chained(gold)
    graphs = list(DocumentDataset(cache_root() / "graphs", documents, builder=config.graph.builder(), e1=False))
    for fold in folds:
        for name, part in (("train", fold.train), ("dev", fold.dev)):
            if not any((graphs[at]["pair"].y == CAUSAL).any() for at in part):
                raise InputError(f"{config.data.source}: a {name} part has no causal link among its candidate pairs")
    reader = Reader(TextEncoder(config.encoder).to(default_device(config.training.accelerator)), cache=True)
    with open_run(folder, config, contents(documents)):
        examples = Examples(documents, graphs, None if config.encoder.fine_tune else reader(documents), reader)
        if not config.data.protocol:
            return _train_fold(config, examples, gold, folds[0], folder)
        places = [folder / f"fold-{number + 1}" for number in range(len(folds))]
        results = [_train_fold(config, examples, gold, *each) for each in zip(folds, places, strict=True)]
        best = max(range(len(folds)), key=lambda number: results[number]["dev_f1"])
        adopt_model(places[best], folder)
        predictions = [document for place in places for document in read(place / PREDICTIONS)]
        tested = [gold[at] for fold in folds for at in fold.test]
        summary = {
            "dev_f1": fmean(each["dev_f1"] for each in results),
            "mean_of_folds": {
                scope: fmean(each[scope]["f1"] for each in results) for scope in ("intra", "inter", "all")
            },
            "fold_f1": [each["all"]["f1"] for each in results],
            "edge_weights": mean_edge_weights(results),
        }
        return write_results(folder, predictions, _metrics(config, tested, predictions) | summary)


def _train_fold(
    config: CausalRun, examples: Examples, gold: Sequence[Document], fold: Fold, folder: Path
) -> dict[str, Any]:
    if (folder / METRICS).exists():
        return read_json(folder / METRICS)
    logger.info("%s: %d train, %d dev and %d test documents", folder, *map(len, fold))
    torch.manual_seed(config.seed)
    tuned = TextEncoder(config.encoder) if config.encoder.fine_tune else None
    if tuned:
        examples.reader = Reader(tuned)
    settings = LinkerSettings(
        encoder=config.encoder,
        token_channels=examples.reader.encoder.width,
        graph=config.graph,
        edge_names=tuple(each.name for each in config.graph.builder().edge_types),
        model=config.model,
        uses_chains=any(event.chain for document in examples.documents for event in document.events or ()),
    )
    torch.manual_seed(config.seed)
    linker = Linker(settings, tuned)
    task = CausalTask(linker, examples, fold, config.loss)
    fit(task, config.training, config.seed, folder / "training")
    calibration, dev_f1 = task.calibrate()
    linker.settings = settings.model_copy(update={"calibration": calibration})
    topics = topics_of(gold[at] for at in (*fold.train, *fold.dev))
    save_model(folder / "model", KIND, linker.settings, trained_weights(linker), topics)

    documents, _, encoded = examples.take(fold.test)
    if config.model.centrality != "gold":
        documents = [without_labels(document) for document in documents]
    predictions = linker.predict(documents, encoded)
    own = {"dev_f1": dev_f1, "edge_weights": edge_weights(linker)}
    return write_results(folder, predictions, _metrics(config, [gold[at] for at in fold.test], predictions) | own)


def _metrics(config: CausalRun, gold: Sequence[Document], predictions: Sequence[Document]) -> dict[str, Any]:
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
