"""YAML configs, with overrides from the command line."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from eig.errors import InputError, first_line
from eig.io.decoding import read_text


def read_config(path: Path, overrides: Iterable[str] = ()) -> dict[str, Any]:
    """The file's settings, changed by each ``section.key=value``."""
    settings = _parse(read_text(path), path)
    if not isinstance(settings, dict):
        raise InputError(f"{path}: a config is a mapping of keys to values")
    for override in overrides:
        key, equals, value = override.partition("=")
        if not equals:
            raise InputError(f"{override!r}: an override has the form key=value")
        *sections, name = key.strip().split(".")
        section = settings
        for part in sections:
            section = section.setdefault(part, {})
            if not isinstance(section, dict):
                raise InputError(f"{override!r}: {part!r} is not a section")
        section[name] = _parse(value, key)
    return settings


def _parse(text: str, place: object) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{place}:{line}: broken YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{place}: broken YAML: {first_line(error)}") from None
