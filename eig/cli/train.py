"""`eig train`."""

import json

from eig.cli import options
from eig.cli.inputs import allow_local_imports


def train(config: options.ConfigFile, out: options.RunFolder, overrides: options.Overrides = None) -> None:
    """Train CHEER or the event detector, or cross-validate where the config says so. Prints the metrics."""
    from eig import training

    allow_local_imports()
    print(json.dumps(training.train(config, out, overrides or ()), indent=2))
