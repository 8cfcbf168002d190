"""YAML configs, with overrides from the command line."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from eig.errors import InputError, first_line
from eig.io.decoding import read_text

Config = str | os.PathLike[str] | Mapping[str, Any]


def read_config(config: Config, overrides: Iterable[str] = ()) -> tuple[dict[str, Any], str]:
    """The settings, changed by each ``section.key=value``, and their name for messages."""
    place = "config" if isinstance(config, Mapping) else os.fspath(config)
    settings = dict(config) if isinstance(config, Mapping) else _parse(read_text(Path(config)), place)
    if not isinstance(settings, dict):
        raise InputError(f"{place}: a config is a mapping of keys to values")
    for override in overrides:
        key, equals, value = override.partition("=")
        if not equals:
            raise InputError(f"{override!r}: an override has the form key=value")
        *sections, name = key.strip().split(".")
        section = settings
        for part in sections:
            if not isinstance(section.get(part, {}), dict):
                raise InputError(f"{override!r}: {part!r} is not a section")
            section[part] = dict(section.get(part, {}))  # the caller's mapping stays as it is
            section = section[part]
        section[name] = _parse(value, key)
    return settings, place


def _parse(text: str, place: object) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{place}:{line}: broken YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{place}: broken YAML: {first_line(error)}") from None
