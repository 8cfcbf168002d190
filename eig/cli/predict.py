"""`eig predict`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from eig.cli import options
from eig.cli.inputs import Unreadable, allow_local_imports, load
from eig.cli.output import Output
from eig.cli.tables import print_links
from eig.document import require_detectable

SLIDER_FLOOR = 0.6  # a report also holds links down to this share of the threshold, for its slider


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
) -> None:
    """Find the events and chains that the input lacks, and predict causal links."""
    output, unreadable = Output(out, format, gold), Unreadable()
    documents = load(
        *sources,
        format=input_format,
        encoding=encoding,
        text_column=text_column,
        skip=[out] if out else [],
        on_error=unreadable,
    )
    require_detectable(documents)  # before the models take their seconds to load

    from eig.pipeline import Pipeline

    if edge_types:
        allow_local_imports()
    pipeline = Pipeline.load(
        model, coref_model=coref_model, detector=detector, edge_types=edge_types or (), device=device
    )
    shown = pipeline.threshold if threshold is None else threshold
    kept = shown * SLIDER_FLOOR if output.format == "html" else shown
    output.write(pipeline(documents, threshold=kept, explain=explain), print_links, shown)
    unreadable.finish()
