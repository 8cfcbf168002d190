"""Corpora, and anyone's documents, as PyG datasets."""

from eig.datasets.causal_timebank import CausalTimeBank
from eig.datasets.document_dataset import DocumentDataset
from eig.datasets.ecb_plus import ECBPlus
from eig.datasets.event_story_line import EventStoryLine

__all__ = ["CausalTimeBank", "DocumentDataset", "ECBPlus", "EventStoryLine"]
