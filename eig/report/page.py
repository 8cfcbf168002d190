"""One self-contained page."""

from collections.abc import Iterable
from typing import TextIO

import jinja2

from eig.document import Document
from eig.report.content import content


def write_report(
    documents: Iterable[Document],
    file: TextIO,
    *,
    gold: Iterable[Document] | None = None,
    threshold: float = 0,
) -> None:
    """Write the report. ``gold`` marks missed and spurious links, and the slider starts at ``threshold``."""
    templates = jinja2.Environment(loader=jinja2.PackageLoader("eig.report", "assets"), autoescape=True)
    # Users' text reaches the page only as escaped JSON, and the script only ever sets it as text.
    file.write(
        templates.get_template("report.html").render(data=content(list(documents), gold) | {"threshold": threshold})
    )
