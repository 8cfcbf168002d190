"""CHEER's tables: trains whatever has not been trained, and writes docs/reproduction.md. Run again to resume."""

import argparse
import logging
from pathlib import Path

import causal_rows
from causal_tables import write_tables
from harness import CONFIGS, RESULTS

from eig import training
from eig.storage import write_json


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tables-only", action="store_true", help="write the page from the results as they are")
    parser.add_argument("--page", type=Path, default=Path(__file__).parents[1] / "docs" / "reproduction.md")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("eig.training.causal").setLevel(logging.INFO)
    if not options.tables_only:
        causal_rows.run(causal_rows.ROWS, options.seeds)
        for name in ("ctb", "ctb-paper-frozen"):
            write_json(RESULTS / f"{name}.json", training.train(CONFIGS / f"{name}.yaml", Path("runs", name)))
    write_tables(options.page)


if __name__ == "__main__":
    main()
