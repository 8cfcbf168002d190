"""`eig score`."""

import json
from typing import Annotated

from typer import Option

from eig.cli import options
from eig.cli.inputs import load
from eig.cli.tables import print_scores
from eig.errors import located


def score(
    gold: options.Gold,
    predicted: options.Predicted,
    as_json: options.AsJson = False,
    directed: Annotated[bool, Option("--directed", help="A link must also point the right way.")] = False,
) -> None:
    """Precision, recall and F1 of causal links: within sentences, across them, and overall."""
    from eig.evaluation import score_links

    references, outputs = load(gold), load(predicted)
    with located(f"{predicted} against {gold}"):
        scores = score_links(references, outputs, directed=directed)
    if as_json:
        print(json.dumps(scores))
    else:
        print_scores(scores)
