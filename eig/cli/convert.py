"""`eig convert`."""

from eig.cli import options
from eig.cli.inputs import Unreadable, load
from eig.cli.output import Output
from eig.cli.tables import print_links


def convert(
    sources: options.Sources,
    out: options.Out = None,
    format: options.Format = None,
    gold: options.ReportGold = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = "utf-8",
    text_column: options.TextColumn = "text",
) -> None:
    """Write documents in another format.

    The corpora are esl, esl-1.5, ctb, ecb, ecb-train, ecb-dev, ecb-test and written-causes.
    """
    output, unreadable = Output(out, format, gold), Unreadable()
    documents = load(
        *sources,
        format=input_format,
        encoding=encoding,
        text_column=text_column,
        skip=[out] if out else [],
        on_error=unreadable,
    )
    output.write(documents, print_links)
    unreadable.finish()
