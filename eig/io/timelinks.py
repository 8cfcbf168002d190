"""Links between annotations, as the formats of the TimeML family write them."""

from eig.document import BEFORE, OVERLAP, Relation


def temporal_relation(source: str, target: str, label: str) -> Relation:
    """TimeML's temporal labels, reduced to ``before`` and ``overlap``."""
    if label.upper() in ("BEFORE", "IBEFORE"):
        return Relation(type=BEFORE, source=source, target=target)
    if label.upper() in ("AFTER", "IAFTER"):
        return Relation(type=BEFORE, source=target, target=source)
    return Relation(type=OVERLAP, source=source, target=target, directed=False)


def plot_relation(source: str, target: str, label: str) -> Relation:
    """EventStoryLine's labels: a precondition leads to its target, a falling action follows from it."""
    if label.upper() == "PRECONDITION":
        return Relation(source=source, target=target)
    if label.upper() == "FALLING_ACTION":
        return Relation(source=target, target=source)
    return Relation(source=source, target=target, directed=False)
