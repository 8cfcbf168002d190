"""Where a command's documents go."""

import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path

from eig.cli.inputs import load
from eig.document import Document
from eig.errors import InputError
from eig.storage import staged_text


class Output:
    """Checks its arguments at once, so that no work is done for a result that cannot be written."""

    def __init__(self, path: Path | None, format: str | None, gold: str | None = None) -> None:
        from eig.io.writing import STREAM_WRITERS, output_format

        self.path = None if path == Path("-") else path
        format = (format or "").lower() or ("conll" if path and path.suffix.lower() == ".conll" else None)
        if self.path and format != "conll":
            self.format = output_format(self.path, format)
        else:
            self.format = format or ("table" if sys.stdout.isatty() else "jsonl")
            if self.format not in (*STREAM_WRITERS, "table", "conll"):
                raise InputError(f"without --out, the formats are table, conll, {', '.join(STREAM_WRITERS)}")
        if gold and self.format != "html":
            raise InputError("--gold is for a report: give --out FILE.html")
        self._gold = load(gold) if gold else None

    def write(
        self, documents: Iterable[Document], table: Callable[[Iterable[Document]], None], threshold: float = 0
    ) -> None:
        from eig.io import write
        from eig.io.writing import STREAM_WRITERS
        from eig.report import write_report

        if self.format == "table":
            table(documents)
        elif self.path and self.format == "brat":
            write(documents, self.path, self.format)
        else:
            with staged_text(self.path) if self.path else nullcontext(sys.stdout) as file:
                if self.format == "html":
                    write_report(documents, file, gold=self._gold, threshold=threshold)
                elif self.format == "conll":
                    from coref.conll import write_conll

                    write_conll(documents, file)
                else:
                    STREAM_WRITERS[self.format](documents, file)
