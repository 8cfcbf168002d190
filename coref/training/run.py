"""A coreference run: one model for each seed."""

import logging
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import torch

from coref.metrics import score_chains
from coref.resolver import KIND, Resolver, ResolverSettings
from coref.training.config import CorefRun
from coref.training.task import CorefTask
from coref.training.topics import Topic, make_topics
from eig.errors import InputError
from eig.graph.edge_types import resolve
from eig.io import read
from eig.nn.eig_conv import edge_weights
from eig.nn.encoder import TextEncoder
from eig.nn.hub import default_device
from eig.nn.reader import Reader
from eig.training.data import contents, topics_of
from eig.training.loop import fit
from eig.training.run_folder import PREDICTIONS, adopt_model, finished, keep_model, open_run, write_results

logger = logging.getLogger(__name__)


def train_coreference(config: CorefRun, folder: Path) -> dict[str, Any]:
    """Train and score as ``config`` says, going on from whatever ``folder`` holds. Returns the metrics."""
    documents = config.data.load()
    parts = [[documents[at] for at in part] for part in config.data.split(documents)]
    for name, part in zip(("train", "dev", "test"), parts, strict=True):
        chains = [event.chain for document in part for event in document.events or () if event.chain]
        if len(set(chains)) == len(chains):
            raise InputError(f"{config.data.source}: the {name} part has no chain of two mentions")
    with open_run(folder, config, contents(documents)):
        if done := finished(folder):
            return done
        reader = Reader(TextEncoder(config.encoder).to(default_device(config.training.accelerator)), cache=True)
        settings = ResolverSettings(
            encoder=config.encoder,
            token_channels=reader.encoder.width,
            graph=config.graph,
            edge_names=tuple(edge_type.name for edge_type in resolve(config.graph.edge_types)),
            model=config.model,
        )
        topics = [
            make_topics(part, config.data, Resolver(settings), reader, training=not at) for at, part in enumerate(parts)
        ]
        if config.seeds == 1:
            return _train_seed(config, settings, topics, config.seed, folder)
        places = {seed: folder / f"seed-{seed}" for seed in range(config.seed, config.seed + config.seeds)}
        results = {place: _train_seed(config, settings, topics, seed, place) for seed, place in places.items()}
        best = max(results, key=lambda place: results[place]["dev_f1"])
        adopt_model(best, folder)
        spread = {}
        for level in ("pooled", "topic_mean"):
            each = [result[level]["conll_f1"] for result in results.values()]
            spread[level] = {"conll_f1": each, "mean": fmean(each), "deviation": stdev(each)}
        return write_results(folder, read(best / PREDICTIONS), results[best] | {"seeds": spread})


def _train_seed(
    config: CorefRun, settings: ResolverSettings, topics: Sequence[list[Topic]], seed: int, folder: Path
) -> dict[str, Any]:
    if done := finished(folder):
        return done
    train, dev, test = topics
    logger.info("%s: %d train, %d dev and %d test topics", folder, len(train), len(dev), len(test))
    torch.manual_seed(seed)
    resolver = Resolver(settings)
    task = CorefTask(resolver, train, dev, config.data)
    fit(task, config.training, seed, folder / "training")
    threshold, dev_f1 = task.choose_threshold()
    seen = topics_of(document for topic in (*train, *dev) for document in topic.documents)
    keep_model(folder, KIND, settings.model_copy(update={"threshold": threshold}), resolver, seen)
    gold, (predictions,) = (
        [document for topic in test for document in topic.documents],
        task.cluster(test, [threshold]),
    )
    gold_edges = [f"{each.name} edges" for each in resolver.builder.edge_types if each.gold]
    metrics = {
        "protocol": config.data.scored_on,
        "encoder": config.encoder.name,
        "gold_inputs": ["events", *(["topics"] if topics_of(gold) else []), *gold_edges],
        "singletons": "drop",
        "dev_f1": dev_f1,
        "pooled": score_chains(gold, predictions),
        "topic_mean": score_chains(gold, predictions, by_topic=True),
        "edge_weights": edge_weights(resolver),
    }
    return write_results(folder, predictions, metrics)
