"""A prediction's tasks on Ray Data."""

import logging
import os
import secrets
import shutil
import site
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from pydantic import TypeAdapter

from eig.document import Document
from eig.errors import InputError, first_line
from eig.storage import writing

_TASK = TypeAdapter(list[list[Document]])
_RESULT = TypeAdapter(list[Document])
Worker = Callable[[list[list[Document]]], list[Document]]
_QUIET = {"RAY_BACKEND_LOG_LEVEL": "fatal"}  # its core prints advice as errors
# A Ray that we start sends no reports, listens only on loopback, and obeys only this process.
_LOCAL_ONLY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_worker_niceness": "0",  # by default they starve on a busy machine
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
}


@dataclass(frozen=True)
class RayEngine:
    """Runs the phases of :meth:`Pipeline.stream` on Ray. Every machine must see the work and the model folders.

    Args:
        address: A cluster's address. By default, Ray starts on this machine for the run.
        workers: Each holds the models. One that dies is replaced, and its task is done again.
        gpus: For each worker. A fraction lets workers share a GPU.
    """

    address: str | None = None
    workers: int = 2
    gpus: float = 0

    def __post_init__(self) -> None:
        if not find_spec("ray"):
            raise InputError("the Ray engine needs the extra `ray`: in the clone, pip install '.[ray]'")

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Uses the connection that the program has made, if any."""
        # Ray reads its settings on import, and prints to standard output, which is for results.
        with patch.dict(os.environ, _QUIET | ({} if self.address else _LOCAL_ONLY)), redirect_stdout(sys.stderr):
            import ray

            if ray.is_initialized():
                yield
                return
            try:
                with TemporaryDirectory(prefix="eig-ray-") as home:
                    self._start(Path(home))
                    yield
            finally:
                ray.shutdown()

    def map(self, load: Callable[[], Worker], tasks: Iterable[list[list[Document]]], folder: Path) -> Iterator[Any]:
        """Each task's documents, in any order. Tasks wait in ``folder``, so that the driver's memory stays flat."""
        import ray.data

        resources = ray.cluster_resources()
        if self.gpus > resources.get("GPU", 0):
            raise InputError(f"a worker needs {self.gpus:g} GPUs, and Ray has {resources.get('GPU', 0):g}")
        paths = _spread(tasks, folder)
        workers = min(self.workers, len(paths))
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        results = ray.data.from_items(paths, override_num_blocks=len(paths)).map(
            _Actor,
            fn_constructor_args=(load,),
            compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=workers, max_size=workers),
            num_cpus=1,
            num_gpus=self.gpus,
        )
        for row in results.iter_rows():
            if row["error"]:
                raise InputError(row["error"])
            yield _RESULT.validate_json(row["documents"])
        shutil.rmtree(folder)

    def _start(self, home: Path) -> None:
        import ray

        options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
        if self.address:
            try:
                ray.init(self.address, **options)
            except (ConnectionError, ValueError) as error:
                raise InputError(f"{self.address}: cannot reach Ray: {first_line(error)}") from None
            return
        # Without this file in its home folder, Ray asks the cloud providers' metadata services where it runs.
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        own_home = {"env_vars": {"HOME": str(Path.home())}}
        with patch.dict(os.environ, {"HOME": str(home), "PYTHONUSERBASE": site.getuserbase()}):
            ray.init("local", num_cpus=self.workers, include_dashboard=False, runtime_env=own_home, **options)


def _spread(tasks: Iterable[list[list[Document]]], folder: Path) -> list[str]:
    folder.mkdir(exist_ok=True)
    paths = []
    for number, task in enumerate(tasks):
        with writing(path := folder / f"{number}.json"):
            path.write_bytes(_TASK.dump_json(task))
        paths.append(str(path))
    return paths


class _Actor:
    """Bad input travels back as text, since Ray would wrap an exception in its own traceback."""

    def __init__(self, load: Callable[[], Worker]) -> None:
        self._load = load
        self._worker: Worker | None = None

    def __call__(self, row: dict[str, str]) -> dict[str, Any]:
        try:
            self._worker = self._worker or self._load()
            documents = self._worker(_TASK.validate_json(Path(row["item"]).read_bytes()))
        except (InputError, OSError) as error:
            return {"documents": "", "error": str(error)}
        return {"documents": _RESULT.dump_json(documents).decode(), "error": ""}
