"""The whole pipeline beside one bare pass of its encoder, and its memory on a very long document."""

import json
import resource
import sys

import torch
from harness import RESULTS, arguments, hardware, interleave, seconds

from eig import Document, Event, Pipeline
from eig.datasets.sources import load_documents
from eig.models import Linker
from eig.nn.encoder import TOKENS_PER_BATCH
from eig.nn.hub import load_pretrained
from eig.nn.windows import batches_by_length
from eig.pipeline import SHIPPED
from eig.storage import write_json
from eig.text import WORD, sentence_spans


def long_document(texts: list[str]) -> Document:
    """10,000 words of news, of which every tenth is marked as an event."""
    text = "\n\n".join(texts)
    words = [word.span() for word in WORD.finditer(text)][:10_000]
    return Document(text=text[: words[-1][1]], events=[Event(start=start, end=end) for start, end in words[::10]])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--articles", type=int, default=12, help="from EventStoryLine's dev topics")
    options = parser.parse_args()
    device, corpus = options.device, [document.text for document in load_documents("esl")]
    pipeline, texts = Pipeline.load(device=str(device)), corpus[-options.articles :]

    document = long_document(corpus)
    took = seconds(lambda: pipeline(document), device)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)

    tokenizer, encoder = load_pretrained(Linker.load(SHIPPED / "cheer").settings.encoder.name)
    sentences = list({text[start:end] for text in texts for start, end in sentence_spans(Document(text=text))})

    @torch.no_grad()
    def bare() -> None:
        """Each distinct sentence once, in batches by length, as the pipeline reads them."""
        ids = tokenizer(sentences)["input_ids"]
        for batch in batches_by_length(list(map(len, ids)), TOKENS_PER_BATCH):
            encoder(**tokenizer.pad({"input_ids": [ids[at] for at in batch]}, return_tensors="pt").to(device))

    encoder.to(device)
    times = interleave({"pipeline": lambda: pipeline(texts), "encoder": bare}, device, rounds=3, budget=20)
    words = sum(len(text.split()) for text in texts)
    result = {
        "hardware": hardware(device),
        "words": words,
        "seconds": times,
        "ratio": times["pipeline"] / times["encoder"],
        "words_per_second": words / times["pipeline"],
        "long_document": {"events": len(document.events or ()), "seconds": took, "peak_process_gib": peak},
    }
    write_json(RESULTS / f"pipeline-{device.type}.json", result)
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
