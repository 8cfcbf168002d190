"""`eig train`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from eig.cli import options
from eig.cli.inputs import allow_local_imports


def train(
    config: options.ConfigFile,
    out: options.RunFolder,
    overrides: options.Overrides = None,
    grid: Annotated[bool, Option("--grid", help="Search CHEER's grid of 72 settings, and choose on dev.")] = False,
) -> None:
    """Train CHEER or the event detector, or cross-validate where the config says so. Prints the metrics."""
    from eig import training

    train_and_print(training.train, config, out, [*(["grid=paper"] if grid else []), *(overrides or ())])


def train_and_print(trainer: Callable[..., dict[str, Any]], config: Path, out: Path, overrides: list[str]) -> None:
    from eig.training.processes import once

    allow_local_imports()
    metrics = trainer(config, out, overrides)
    once(print)(json.dumps(metrics, indent=2))
