"""Training: the one loop, configs and run folders."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from eig.errors import InputError, located
from eig.training.config import Config, read_config
from eig.training.processes import join

__all__ = ["train"]


def train(config: Config, out: str | os.PathLike[str], overrides: Iterable[str] = ()) -> dict[str, Any]:
    """Train CHEER or the event detector into the run folder ``out``, or resume there. Returns the metrics.

    Args:
        config: A YAML file, or its content as a mapping.
        overrides: Strings of the form ``section.key=value``.
    """
    # Lightning is slow to import, and loading a model does not need it.
    from eig.training.causal import train_causal
    from eig.training.causal_config import CausalRun
    from eig.training.detection import DetectorRun, train_detector

    settings, place = read_config(config, overrides)
    with located(place):
        if settings.get("task") in ("coreference", "generator"):
            raise InputError("this config is for `eig coref train`")
        run = (DetectorRun if settings.get("task") == "detector" else CausalRun).model_validate(settings)
    join(run.training.accelerator)
    return train_detector(run, Path(out)) if isinstance(run, DetectorRun) else train_causal(run, Path(out))
