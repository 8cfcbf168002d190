"""The pages of the manual, and the code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    path.relative_to(ROOT).as_posix()
    for pattern in ("*.md", "docs/*.md", "datasets/*.md", "*/shipped/*/README.md")
    for path in ROOT.glob(pattern)
)


def _text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", _text(page), re.DOTALL)


def commands(page):
    """The lines of shell blocks, and the commands in running text that name a file or a corpus."""
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines() if line]
    inline = re.findall(r"`((?:eig|python) [^`]*(?:/|ecb-test|tests\.)[^`]*)`", _text(page))
    return [" ".join(each.split()) for each in (*lines, *inline)]
