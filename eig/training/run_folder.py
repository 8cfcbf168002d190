"""Run folders, which a second call resumes."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel
from torch import nn

from eig.document import Document
from eig.errors import InputError
from eig.io import write
from eig.io.decoding import read_text
from eig.models.folder import save_model, trained_weights
from eig.storage import LOCK, digest, locked, staged, staged_text, write_json
from eig.training.processes import once, rank

FORMAT_VERSION = 1
STAMP, CONFIG, METRICS, PREDICTIONS = "run.json", "config.yaml", "metrics.json", "predictions.jsonl"
SECTIONS = ("data", "graph", "encoder", "model", "loss", "training")


@contextmanager
def open_run(folder: Path, config: BaseModel, data: object) -> Iterator[None]:
    """Claim ``folder`` for a run of ``config`` on ``data``, or refuse it if it holds anything else."""
    with ExitStack() as held:
        _claim(folder, config.model_dump(mode="json"), digest(data), held)
        try:
            yield
        except InputError:
            # A run that was refused before it began leaves nothing in the way of the corrected one.
            if rank() == 0 and {entry.name for entry in folder.glob("[!.]*")} == {STAMP, CONFIG}:
                for name in (CONFIG, STAMP, LOCK):
                    (folder / name).unlink(missing_ok=True)
                with suppress(OSError):
                    folder.rmdir()
            raise


@once
def _claim(folder: Path, settings: dict[str, Any], data: str, held: ExitStack) -> None:
    if (folder / STAMP).exists():
        earlier = read_json(folder / STAMP)
        if earlier.get("version") != FORMAT_VERSION:
            raise InputError(f"{folder / STAMP}: this release reads only format version {FORMAT_VERSION}")
        if changed := _changed(earlier["config"], settings):
            raise InputError(f"{folder}: holds a run with another {changed}; give another --out")
        if earlier["data"] != data:
            raise InputError(f"{folder}: holds a run on other data; give another --out")
    elif any(folder.glob("[!.]*")):
        raise InputError(f"{folder}: is not empty and holds no run; give another --out")
    held.enter_context(locked(folder))
    write_json(folder / STAMP, {"version": FORMAT_VERSION, "data": data, "config": settings})
    with staged_text(folder / CONFIG) as file:
        yaml.safe_dump(settings, file, sort_keys=False)


def _changed(earlier: dict[str, Any], now: dict[str, Any]) -> str | None:
    """The first setting that differs. Keys that a later release added do not count."""
    for key, value in earlier.items():
        if key in SECTIONS and isinstance(value, dict) and isinstance(now.get(key), dict):
            if inner := _changed(value, now[key]):
                return f"{key}.{inner}"
        elif value != now.get(key):
            return key
    return None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: broken JSON: {error.msg}") from None


@once
def finished(folder: Path) -> dict[str, Any] | None:
    """The metrics of a run, or of a part of one, that has ended."""
    return read_json(folder / METRICS) if (folder / METRICS).exists() else None


@once
def keep_model(folder: Path, kind: str, settings: BaseModel, model: nn.Module, topics: list[str]) -> None:
    save_model(folder / "model", kind, settings, trained_weights(model), topics)


@once
def adopt_model(part: Path, folder: Path) -> None:
    """Make a fold's or a seed's model the run's own."""
    with staged(folder / "model") as draft:
        shutil.copytree(part / "model", draft)


@once
def write_results(folder: Path, predictions: Iterable[Document], metrics: dict[str, Any]) -> dict[str, Any]:
    """The metrics come last: they mark the folder as finished."""
    write(predictions, folder / PREDICTIONS)
    metrics = {"version": FORMAT_VERSION, **metrics}
    write_json(folder / METRICS, metrics)
    return metrics
