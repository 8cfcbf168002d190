"""Run folders, which a second call resumes."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout
from pydantic import BaseModel

from eig.document import Document
from eig.errors import InputError
from eig.io import write
from eig.io.decoding import read_text
from eig.storage import digest, staged, staged_text, write_json

FORMAT_VERSION = 1
STAMP, CONFIG, METRICS, PREDICTIONS = "run.json", "config.yaml", "metrics.json", "predictions.jsonl"


@contextmanager
def open_run(folder: Path, config: BaseModel, data: object) -> Iterator[None]:
    """Claim ``folder`` for a run of ``config`` on ``data``, or refuse it if it holds anything else."""
    settings = config.model_dump(mode="json")
    stamp = {"version": FORMAT_VERSION, "data": digest(data), "config": settings}
    if (folder / STAMP).exists():
        earlier = read_json(folder / STAMP)
        if earlier.get("version") != FORMAT_VERSION:
            raise InputError(f"{folder / STAMP}: this release reads only format version {FORMAT_VERSION}")
        if changed := _changed(earlier["config"], settings):
            raise InputError(f"{folder}: holds a run with another {changed}; give another --out")
        if earlier["data"] != stamp["data"]:
            raise InputError(f"{folder}: holds a run on other data; give another --out")
    elif folder.exists() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise InputError(f"{folder}: is not empty and holds no run; give another --out")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            write_json(folder / STAMP, stamp)
            with staged_text(folder / CONFIG) as file:
                yaml.safe_dump(settings, file, sort_keys=False)
            yield
    except Timeout:
        raise InputError(f"{folder}: another run is using this folder") from None


def _changed(earlier: dict[str, Any], now: dict[str, Any]) -> str | None:
    """The first setting that differs. Keys that a later release added do not count."""
    for key, value in earlier.items():
        if isinstance(value, dict) and isinstance(now.get(key), dict):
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


def adopt_model(part: Path, folder: Path) -> None:
    """Make a fold's or a seed's model the run's own."""
    with staged(folder / "model") as draft:
        shutil.copytree(part / "model", draft)


def write_results(folder: Path, predictions: Iterable[Document], metrics: dict[str, Any]) -> dict[str, Any]:
    """The metrics come last: they mark the folder as finished."""
    write(predictions, folder / PREDICTIONS)
    metrics = {"version": FORMAT_VERSION, **metrics}
    write_json(folder / METRICS, metrics)
    return metrics
