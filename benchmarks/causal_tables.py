"""The tables of docs/reproduction.md, from the results and beside the figures of Chen et al. (2023)."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from causal_rows import PROTOCOLS, RESULT, SCOPES
from harness import RESULTS

# Each row's label, and the paper's F1 within sentences, across them and overall.
ROWS = {
    "op": ("OP: every candidate", "36.6 / 15.6 / 19.0"),
    "no-text": ("no text", ""),
    "encoder-only": ("encoder only", "– / 32.6 / 39.7"),
    "richgcn": ("RichGCN-style", "55.2 / 42.2 / 46.6"),
    "dsgcn": ("DSGCN-style", ""),
    "ergo": ("ERGO-style", "59.0 / 45.8 / 48.1"),
    "cheer": ("CHEER", "62.6 / 48.4 / 51.4"),
    "no-centrality": ("without centrality", "60.3 / 46.3 / 49.3"),
    "no-edge-features": ("without edge features", "61.4 / 47.6 / 50.4"),
    "no-coreference": ("without coreference", "60.8 / 46.9 / 50.1"),
    "gold-central": ("with gold central events", ""),
    "laptop": ("the laptop recipe", ""),
}


def write_tables(page: Path) -> None:
    """Each table goes between ``<!-- NAME -->`` and ``<!-- end -->``."""
    results, text = json.loads(RESULT.read_text()), page.read_text(encoding="utf-8")
    tables = {protocol: _story_line(results[protocol]) for protocol in PROTOCOLS} | {"ctb": _timebank()}
    text = re.sub(
        r"<!-- (\S+) -->.*?<!-- end -->", lambda at: f"<!-- {at[1]} -->\n{tables[at[1]]}<!-- end -->", text, flags=re.S
    )
    page.write_text(text, encoding="utf-8")


def _story_line(table: dict[str, Any]) -> str:
    rows = []
    for name, (label, published) in ROWS.items():
        if name in table:
            seeds, gain = table[name]["seeds"], table[name].get("over_cheer")
            scores = [_spread([seed[scope]["f1"] for seed in seeds]) for scope in SCOPES]
            central = _spread([seed["central"]["f1"] for seed in seeds]) if "central" in seeds[0] else ""
            interval = "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * each for each in gain.values())) if gain else ""
            rows.append([label, *scores, interval, central, published])
    return _markdown(["Model", "Within", "Across", "Overall", "Over CHEER, 95%", "Central events", "The paper"], rows)


def _timebank() -> str:
    rows = []
    for name, label in (("ctb-paper-frozen", "CHEER"), ("ctb", "the laptop recipe")):
        scores = json.loads((RESULTS / f"{name}.json").read_text())["intra"]
        rows.append([label, *(_spread([each]) for each in scores.values())])
    return _markdown(["Model", "Precision", "Recall", "F1"], [*rows, ["the paper's CHEER", "56.4", "69.5", "62.3"]])


def _spread(values: Sequence[float]) -> str:
    return f"{100 * fmean(values):.1f}" + (f" ± {100 * stdev(values):.1f}" if len(values) > 1 else "")


def _markdown(header: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
