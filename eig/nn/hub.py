"""Pretrained models by hub name or folder."""

import re
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from eig.errors import InputError, first_line
from eig.storage import digest


def load_pretrained(name: str, auto_class: str = "AutoModel") -> tuple[Any, Any]:
    """The tokenizer and the model, in evaluation mode. Code that comes with a model is never run."""
    import transformers  # slow to import

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = getattr(transformers, auto_class).from_pretrained(name, trust_remote_code=False, dtype=torch.float32)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{name}: cannot load this pretrained model: {first_line(error)}") from None
    return tokenizer, model.eval()


def weights_digest(model: torch.nn.Module) -> str:
    """Tells one model's weights from another's, for cache keys, from a spread sample of each tensor."""
    # A pooler that the checkpoint lacks is random, and is never read.
    tensors = [each.detach().flatten() for name, each in model.named_parameters() if "pooler" not in name]
    return digest([tensor[:: len(tensor) // 61 + 1].tolist() for tensor in tensors])


def default_device(wanted: str = "auto") -> torch.device:
    if wanted == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if not re.fullmatch(r"cpu|mps|cuda(:\d+)?", wanted):
        raise InputError(f"unknown device {wanted!r}; take auto, cpu, cuda or cuda:N")
    device = torch.device(wanted)
    if device.type != "cpu" and (device.index or 0) >= torch.get_device_module(device).device_count():
        raise InputError(f"this machine has no device {wanted!r}")
    return device


def portable_name(name: str) -> str:
    """A hub name as it is, and a folder in a form that works from anywhere."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name
