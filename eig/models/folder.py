"""Model folders: versioned JSON and safetensors, and never code."""

import hashlib
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel
from safetensors.torch import load, save
from torch import Tensor, nn

from eig.errors import InputError, located
from eig.io.decoding import read_text
from eig.storage import staged, write_json

FORMAT_VERSION = 1
MANIFEST = "model.json"
WEIGHTS = "model.safetensors"

ModelSettings = TypeVar("ModelSettings", bound=BaseModel)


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


@dataclass(frozen=True)
class SavedModel(Generic[ModelSettings]):
    """A model folder whose manifest has been read and checked."""

    folder: Path
    manifest: Manifest
    settings: ModelSettings

    def located(self) -> AbstractContextManager[None]:
        """Blames the manifest for an input error raised inside."""
        return located(self.folder / MANIFEST)

    def load_weights(self, module: nn.Module) -> None:
        """Fill every trainable weight of ``module``."""
        path = self.folder / WEIGHTS
        data = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(data).hexdigest() != self.manifest.weights_sha256:
            raise InputError(f"{path}: damaged, cut short or missing; its checksum is not the one in {MANIFEST}")
        weights = load(data)
        shapes = [{name: each.shape for name, each in found.items()} for found in (weights, trained_weights(module))]
        if misfits := sorted({name for name, _ in shapes[0].items() ^ shapes[1].items()}):
            raise InputError(f"{path}: the weight {misfits[0]!r} does not fit the settings in {MANIFEST}")
        module.load_state_dict(weights, strict=False)


def open_model(path: str | Path, kind: str, settings_type: type[ModelSettings]) -> SavedModel[ModelSettings]:
    """``path`` is a model folder, or the run folder that holds one."""
    folder = next((each for each in (Path(path), Path(path, "model")) if (each / MANIFEST).exists()), None)
    if folder is None:
        raise InputError(f"{Path(path, MANIFEST)}: no such file, so this is not a model folder")
    text = read_text(folder / MANIFEST)
    with located(folder / MANIFEST):
        manifest = Manifest.model_validate_json(text)
        if manifest.version != FORMAT_VERSION:
            raise InputError(f"format version {manifest.version} is unknown; this release reads {FORMAT_VERSION}")
        if manifest.kind != kind:
            raise InputError(f"this is a {manifest.kind} model, and a {kind} model is needed")
        return SavedModel(folder, manifest, settings_type.model_validate(manifest.settings))


def trained_weights(module: nn.Module) -> dict[str, Tensor]:
    return {name: weight for name, weight in module.named_parameters() if weight.requires_grad}
