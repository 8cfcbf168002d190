"""Arguments and options that commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Sources = Annotated[
    list[str], Argument(metavar="PATH...", help="Files, folders, '-' for standard input, or a corpus's name.")
]
Gold = Annotated[str, Argument(help="The gold documents: a path, or a corpus's name.")]
Predicted = Annotated[str, Argument(help="The predicted documents.")]
Out = Annotated[Path | None, Option(help="Where to write. Without it, a terminal gets a table and a pipe gets JSONL.")]
Format = Annotated[
    str | None, Option(help="jsonl, csv, graphml, html, maven or brat. By default, the suffix of --out.")
]
InputFormat = Annotated[
    str | None,
    Option(help="text, html, csv, tsv, jsonl, maven, cat, timeml or brat. By default, the suffix."),
]
Encoding = Annotated[str, Option(help="The input's encoding.")]
TextColumn = Annotated[str, Option(help="The header of a table's text column.")]
ReportGold = Annotated[
    str | None, Option("--gold", help="Gold documents, to mark missed and spurious links in a report.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
EdgeTypes = Annotated[
    list[str] | None,
    Option("--edge-type", help="module:NAME of an edge type that a model needs. It is imported."),
]
ConfigFile = Annotated[Path, Argument(help="A YAML config.")]
Overrides = Annotated[
    list[str] | None,
    Argument(metavar="[KEY=VALUE]...", help="Settings to change, such as training.epochs=5."),
]
RunFolder = Annotated[Path, Option(help="The run folder. Run again to resume.")]
