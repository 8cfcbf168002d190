"""Any number of distinct made-up articles, and tiny models that were trained on such articles."""

import random
import string
from collections.abc import Iterator
from pathlib import Path

import torch
import transformers

import coref.training
from eig import Document, training
from eig.datasets.written_causes import marked_document
from eig.io import write

EVENTS = ["storm", "flood", "fire", "crash", "strike", "vote", "rain", "delay", "rescue", "closure"]
PATTERNS = ["The [c:{}] caused the [e:{}]", "The [e:{}] followed the [c:{}]", "The [{}] and the [{}]"]
ARTICLES_PER_STORY, SENTENCES = 20, 2


def articles(count: int) -> Iterator[Document]:
    """With gold labels. A story's articles share names, and lie far apart in the stream."""
    stories = max(1, count // ARTICLES_PER_STORY)
    for number in range(count):
        story, chance = random.Random(f"story {number % stories}"), random.Random(number)
        names = ["".join(story.choices(string.ascii_lowercase, k=5)).title() for _ in range(10)]
        passages = [
            f"{chance.choice(PATTERNS).format(*chance.sample(EVENTS, 2))} in {' '.join(chance.sample(names, 4))}."
            for _ in range(SENTENCES)
        ]
        document = marked_document(f"d{number}", passages).replace(topic=str(number % stories))
        yield document.with_chains(f"{document.topic} {event.text}" for event in document.events or ())


def tiny_models(folder: Path) -> dict[str, Path]:
    """The arguments of ``Pipeline.load``."""
    if not (folder / "train.jsonl").exists():
        words = [*EVENTS, "the", "caused", "followed", "and", "in", ".", *string.ascii_lowercase]
        tokens = [
            "[PAD]",
            "[UNK]",
            "[CLS]",
            "[SEP]",
            "[MASK]",
            *words,
            *(f"##{each}" for each in string.ascii_lowercase),
        ]
        transformers.BertTokenizer(vocab={each: at for at, each in enumerate(tokens)}).save_pretrained(
            folder / "encoder"
        )
        torch.manual_seed(0)
        sizes = {"hidden_size": 24, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
        model = transformers.BertModel(transformers.BertConfig(vocab_size=len(tokens), **sizes))
        torch.nn.init.normal_(model.get_input_embeddings().weight, std=0.1)
        model.save_pretrained(folder / "encoder")
        write(articles(200), folder / "train.jsonl")
    shared = {
        "data": {"source": str(folder / "train.jsonl"), "dev_topics": [0, 1]},
        "encoder": {"name": str(folder / "encoder")},
        "training": {"epochs": 5, "batch_size": 8, "learning_rate": 1e-2},
    }
    training.train(shared | {"model": {"width": 16, "layers": 1}}, folder / "model")
    training.train(shared | {"task": "detector", "model": {"width": 32, "dropout": 0}}, folder / "detector")
    coref.training.train(
        shared | {"task": "coreference", "model": {"narrow": 4, "hidden": 16, "layers": 1}}, folder / "coref_model"
    )
    return {name: folder / name for name in ("model", "detector", "coref_model")}
