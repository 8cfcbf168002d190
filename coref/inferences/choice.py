"""A generator by name."""

from pathlib import Path
from typing import Any

from coref.inferences.generator import Generator
from eig.errors import InputError


def open_generator(name: str = "local", **server_options: Any) -> Generator:
    """``local``, ``local:FOLDER``, ``server:MODEL``, ``comet:NAME`` or ``file:PATH``.

    ``server_options`` are ``url`` (required), ``examples``, ``max_tokens``, ``timeout`` and ``retries``.
    """
    # Each kind has its own slow import.
    kind, _, argument = name.partition(":")
    if server_options and kind != "server":
        raise InputError(f"--{next(iter(server_options)).replace('_', '-')} is only for the generator server:MODEL")
    if kind == "local":
        from coref.inferences.local import SHIPPED, LocalGenerator

        return LocalGenerator(argument or SHIPPED)
    if kind == "server" and argument:
        from coref.inferences.served import ServedGenerator

        if "url" not in server_options:
            raise InputError("a served model needs its server's address: give --url")
        return ServedGenerator(model=argument, **server_options)
    if kind == "comet" and argument:
        from coref.inferences.comet import CometGenerator

        return CometGenerator(argument)
    if kind == "file" and argument:
        from coref.inferences.supplied import FileGenerator

        return FileGenerator(Path(argument))
    raise InputError(f"unknown generator {name!r}; take local, local:FOLDER, server:MODEL, comet:NAME or file:PATH")
