"""Training the coreference scorer and the inference generator."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from coref.inferences.fine_tuning import GeneratorRun, train_generator
from coref.training.config import CorefRun
from coref.training.run import train_coreference
from eig.errors import located
from eig.training.config import Config, read_config
from eig.training.processes import join

__all__ = ["train"]


def train(config: Config, out: str | os.PathLike[str], overrides: Iterable[str] = ()) -> dict[str, Any]:
    """Like :func:`eig.training.train`, for the tasks ``coreference`` and ``generator``."""
    settings, place = read_config(config, overrides)
    with located(place):
        run = (GeneratorRun if settings.get("task") == "generator" else CorefRun).model_validate(settings)
    join(run.training.accelerator)
    return train_generator(run, Path(out)) if isinstance(run, GeneratorRun) else train_coreference(run, Path(out))
