"""Model folders: versioned JSON and safetensors, and never code."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from safetensors.torch import load, save
from torch import Tensor, nn

from eig.errors import InputError, located
from eig.io.decoding import read_bytes, read_text
from eig.storage import staged, write_json

FORMAT_VERSION = 1
MANIFEST = "model.json"
WEIGHTS = "model.safetensors"


class Manifest(BaseModel):
    """
    Attributes:
        kind: The job that the model does.
        topics: The topics that it was trained or tuned on.
        settings: What the class of that kind needs to build the model.
    """

    version: int = FORMAT_VERSION
    kind: str
    topics: list[str] = []
    weights_sha256: str
    settings: dict[str, Any]


def save_model(folder: Path, kind: str, settings: BaseModel, weights: Mapping[str, Tensor], topics: list[str]) -> None:
    data = save({name: weight.detach().cpu().contiguous() for name, weight in weights.items()})
    manifest = Manifest(
        kind=kind,
        topics=topics,
        weights_sha256=hashlib.sha256(data).hexdigest(),
        settings=settings.model_dump(mode="json"),
    )
    with staged(folder) as draft:
        draft.mkdir()
        (draft / WEIGHTS).write_bytes(data)
        write_json(draft / MANIFEST, manifest.model_dump())


def model_folder(path: str | Path) -> Path:
    """A model folder, given itself or the run folder that holds it."""
    folder = Path(path)
    for candidate in (folder, folder / "model"):
        if (candidate / MANIFEST).exists():
            return candidate
    raise InputError(f"{folder / MANIFEST}: no such file, so this is not a model folder")


def read_manifest(folder: Path, kind: str | None = None) -> Manifest:
    text = read_text(folder / MANIFEST)
    with located(folder / MANIFEST):
        manifest = Manifest.model_validate_json(text)
        if manifest.version != FORMAT_VERSION:
            raise InputError(f"format version {manifest.version} is unknown; this release reads {FORMAT_VERSION}")
        if kind and manifest.kind != kind:
            raise InputError(f"this is a {manifest.kind} model, and a {kind} model is needed")
    return manifest


def load_weights(module: nn.Module, folder: Path, manifest: Manifest) -> None:
    """Fill every trainable weight of ``module``."""
    data = read_bytes(folder / WEIGHTS)
    if hashlib.sha256(data).hexdigest() != manifest.weights_sha256:
        raise InputError(f"{folder / WEIGHTS}: damaged or cut short; its checksum is not the one in {MANIFEST}")
    weights = load(data)
    shapes = [{name: each.shape for name, each in found.items()} for found in (weights, trained_weights(module))]
    if misfits := sorted({name for name, _ in shapes[0].items() ^ shapes[1].items()}):
        raise InputError(f"{folder / WEIGHTS}: the weight {misfits[0]!r} does not fit the settings in {MANIFEST}")
    module.load_state_dict(weights, strict=False)


def trained_weights(module: nn.Module) -> dict[str, Tensor]:
    return {name: weight for name, weight in module.named_parameters() if weight.requires_grad}
