"""The article in a saved web page."""

from eig.document import Document
from eig.errors import InputError


def parse_web_page(page: str, name: str) -> Document:
    import trafilatura  # slow to import

    article = trafilatura.extract(page, include_comments=False, include_tables=False)
    if not article:
        raise InputError("no article text was found in this page")
    # A blank line ends a sentence, so a heading does not run into its paragraph.
    return Document(id=name, text="\n\n".join(article.split("\n")))
