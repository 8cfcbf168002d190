"""`eig predict`."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Option

from eig.cli import options
from eig.cli.inputs import Unreadable, allow_local_imports, documents_of
from eig.cli.output import Output
from eig.cli.tables import print_links
from eig.errors import InputError
from eig.storage import is_device_or_pipe
from eig.streaming import RayEngine, WorkFolder

SLIDER_FLOOR = 0.6  # a report also holds links down to this share of the threshold, for its slider


class Engine(StrEnum):
    LOCAL = "local"
    RAY = "ray"


def predict(
    sources: options.Sources,
    model: Annotated[Path | None, Option(help="A causal model's folder, in place of the shipped one.")] = None,
    out: options.Out = None,
    format: options.Format = None,
    threshold: Annotated[
        float | None, Option(min=0, max=1, help="Keep links from this score up. By default, the model's.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Add attention weights. It generates inferences, which is slow.")
    ] = False,
    gold: options.ReportGold = None,
    coref_model: Annotated[Path | None, Option(help="A coreference model's folder.")] = None,
    detector: Annotated[Path | None, Option(help="An event detector's folder.")] = None,
    edge_types: options.EdgeTypes = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = "utf-8",
    text_column: options.TextColumn = "text",
    device: options.Device = "auto",
    work: Annotated[
        Path | None, Option(help="A folder that keeps the corpus. Later runs add to it, and write all of it.")
    ] = None,
    engine: Annotated[Engine, Option(case_sensitive=False, help="One process, or workers on Ray.")] = Engine.LOCAL,
    address: Annotated[str | None, Option(help="A Ray cluster's address. By default, Ray starts here.")] = None,
    workers: Annotated[int | None, Option(min=1, help="Ray workers; 2 by default.")] = None,
    gpus: Annotated[float | None, Option(min=0, help="GPUs for each Ray worker, or a fraction of one.")] = None,
) -> None:
    """Find the events and chains that the input lacks, and predict causal links. Run again to resume."""
    output, unreadable = Output(out, format, gold), Unreadable()
    ray = _ray(engine, address=address, workers=workers, gpus=gpus)
    with _work_folder(work, output.path) as folder:
        reading = {"format": input_format, "encoding": encoding, "text_column": text_column}
        skip = [path for path in (out, work) if path]
        folder.add(documents_of(*sources, **reading, skip=skip, on_error=unreadable))

        from eig.pipeline import Pipeline  # only once the input has proved sound

        if edge_types:
            allow_local_imports()
        pipeline = Pipeline.load(
            model, coref_model=coref_model, detector=detector, edge_types=edge_types or (), device=device
        )
        shown = pipeline.threshold if threshold is None else threshold
        kept = shown * SLIDER_FLOOR if output.format == "html" else shown
        output.write(pipeline.stream(folder, threshold=kept, explain=explain, engine=ray), print_links, shown)
    unreadable.finish()


def _ray(engine: Engine, **options: Any) -> RayEngine | None:
    given = {name: value for name, value in options.items() if value is not None}
    if engine == Engine.RAY:
        return RayEngine(**given)
    if given:
        raise InputError(f"--{next(iter(given))} is only for --engine ray")
    return None


@contextmanager
def _work_folder(work: Path | None, out: Path | None) -> Iterator[WorkFolder]:
    """The user's own; or one beside the output, which outlives only a run that stopped halfway."""
    if work:
        with WorkFolder(work) as folder:
            yield folder
    elif out is None or is_device_or_pipe(out):
        with TemporaryDirectory(prefix="eig-") as scratch, WorkFolder(scratch) as folder:
            yield folder
    else:
        out, ended = out.resolve(), False
        with WorkFolder(out.with_name(f".{out.name}.work"), accumulate=False) as folder:
            try:
                yield folder
                ended = True
            finally:
                if ended or not folder._states.exists():
                    _remove(folder)


def _remove(folder: WorkFolder) -> None:
    # The database goes last: without it, what a kill leaves here would not be known as a work folder.
    for path in (*filter(Path.is_dir, folder.path.iterdir()), folder.path):
        shutil.rmtree(path, ignore_errors=True)
