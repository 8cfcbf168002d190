"""A corpus of your own as a PyG dataset. Its three reports are model-written."""

import csv
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from torch_geometric.loader import DataLoader

from eig import Document, Event, Relation
from eig.datasets import DocumentDataset


def read_incidents(path: Path) -> Iterator[Document]:
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            starts = {role: row["report"].index(row[role]) for role in ("cause", "effect")}
            events = [Event(id=role, start=start, end=start + len(row[role])) for role, start in starts.items()]
            link = Relation(source="cause", target="effect")
            yield Document(id=row["id"], topic=row["topic"], text=row["report"], events=events, relations=[link])


if __name__ == "__main__":
    with TemporaryDirectory() as root:
        dataset = DocumentDataset(root, read_incidents(Path(__file__).with_name("incidents.csv")))
        batch = next(iter(DataLoader(dataset, batch_size=3)))
        print("earlier event is the cause:", batch["pair"].direction.tolist())
