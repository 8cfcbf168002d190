"""A CHEER run: one model, or one for each fold and each point of a grid."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from eig.datasets import DocumentDataset
from eig.datasets.splits import Fold
from eig.document import Document
from eig.errors import InputError
from eig.graph.assembly import without_labels
from eig.graph.builder import CAUSAL
from eig.io import read
from eig.models.linker import KIND, Linker, LinkerSettings
from eig.nn.eig_conv import edge_weights
from eig.nn.encoder import TextEncoder
from eig.nn.hub import default_device
from eig.nn.reader import Reader
from eig.storage import cache_root
from eig.training.causal_config import CausalRun
from eig.training.causal_metrics import causal_metrics, over_folds
from eig.training.causal_task import CausalTask, Examples
from eig.training.data import contents, topics_of
from eig.training.loop import fit
from eig.training.run_folder import PREDICTIONS, adopt_model, finished, keep_model, open_run, write_results

logger = logging.getLogger(__name__)


def train_causal(config: CausalRun, folder: Path) -> dict[str, Any]:
    """Train and score as ``config`` says, going on from whatever ``folder`` holds. Returns the metrics."""
    gold = config.data.load()
    folds = config.data.parts(gold)
    documents = config.data.chained(gold) + config.data.extra_documents()
    with open_run(folder, config, contents(documents)):
        if metrics := finished(folder):
            return metrics
        examples = _examples(config, documents, folds, range(len(gold), len(documents)))
        if not config.data.protocol:
            return _search(config, examples, gold, folds[0], folder)
        places = [folder / f"fold-{number + 1}" for number in range(len(folds))]
        results = [_search(config, examples, gold, *each) for each in zip(folds, places, strict=True)]
        adopt_model(places[_best(results)], folder)
        predictions = [document for place in places for document in read(place / PREDICTIONS)]
        tested = [gold[at] for fold in folds for at in fold.test]
        return write_results(folder, predictions, causal_metrics(config, tested, predictions) | over_folds(results))


def _examples(config: CausalRun, documents: list[Document], folds: Sequence[Fold], extra: range) -> Examples:
    graphs = list(DocumentDataset(cache_root() / "graphs", documents, builder=config.graph.builder(), e1=False))
    for fold in folds:
        for name, part in (("train", fold.train), ("dev", fold.dev)):
            if not any((graphs[at]["pair"].y == CAUSAL).any() for at in part):
                raise InputError(f"{config.data.source}: a {name} part has no causal link among its candidate pairs")
    if config.encoder.fine_tune:
        return Examples(documents, graphs, extra)
    reader = Reader(TextEncoder(config.encoder).to(default_device(config.training.accelerator)), cache=True)
    return Examples(documents, graphs, extra, reader(documents))


def _best(results: Sequence[dict[str, Any]]) -> int:
    return max(range(len(results)), key=lambda number: results[number]["dev_f1"])


def _search(
    config: CausalRun, examples: Examples, gold: Sequence[Document], fold: Fold, folder: Path
) -> dict[str, Any]:
    """Each fold chooses by its own dev part, which under some protocols is another fold's test part."""
    if not config.grid:
        return _train(config, examples, gold, fold, folder)
    if metrics := finished(folder):
        return metrics
    points, variants = zip(*config.grid_points(), strict=True)
    places = [folder / f"point-{number + 1}" for number in range(len(points))]
    results = [_train(variant, examples, gold, fold, place) for variant, place in zip(variants, places, strict=True)]
    best = _best(results)
    adopt_model(places[best], folder)
    tried = [{"settings": point, "dev_f1": each["dev_f1"]} for point, each in zip(points, results, strict=True)]
    return write_results(
        folder, read(places[best] / PREDICTIONS), results[best] | {"chosen": points[best], "grid": tried}
    )


def _train(config: CausalRun, examples: Examples, gold: Sequence[Document], fold: Fold, folder: Path) -> dict[str, Any]:
    if metrics := finished(folder):
        return metrics
    logger.info("%s: %d train, %d dev and %d test documents", folder, *map(len, fold))
    torch.manual_seed(config.seed)
    tuned = TextEncoder(config.encoder) if config.encoder.fine_tune else None
    if tuned:
        examples = examples._replace(encoded=Reader(tuned))
    channels, heads = examples.token_sizes
    settings = LinkerSettings(
        encoder=config.encoder,
        token_channels=channels,
        token_heads=heads,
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
    seen = topics_of(examples.documents[at] for at in (*fold.train, *fold.dev, *examples.extra))
    keep_model(folder, KIND, linker.settings, linker, seen)

    documents, _, encoded = examples.take(fold.test)
    if config.model.centrality != "gold":
        documents = [without_labels(document) for document in documents]
    predictions = linker.predict(documents, encoded)
    metrics = causal_metrics(config, [gold[at] for at in fold.test], predictions)
    return write_results(folder, predictions, metrics | {"dev_f1": dev_f1, "edge_weights": edge_weights(linker)})
