"""MUC, B³, CEAF-e, LEA and CoNLL F1."""

from coref.metrics.documents import score_chains

__all__ = ["score_chains"]
