"""Metrics."""

from eig.evaluation.causal import score_links

__all__ = ["score_links"]
