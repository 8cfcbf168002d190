import pytest
import torch

from coref import likeness
from coref.resolver import MentionGraphConfig, Resolver, ResolverSettings
from coref.scorer import ScorerConfig
from eig.document import Inferences
from eig.nn.encoder import EncoderConfig, Passage, TextEncoder
from eig.nn.reader import Reader
from tests.builders import DEVICES, marked, toy_corpus, with_inferences


@pytest.fixture(scope="module")
def reader(tiny_encoder):
    return Reader(TextEncoder(EncoderConfig(**tiny_encoder)))


def untrained(reader, neighbours=None, **model):
    torch.manual_seed(0)
    graph = MentionGraphConfig(neighbours=neighbours)
    settings = ResolverSettings(
        encoder=reader.encoder.config,
        token_channels=48,
        graph=graph,
        edge_names=graph.edge_types,
        model=ScorerConfig(**model),
    )
    return Resolver(settings).eval()


def plain_score(scorer, reader, mentions, i, j):
    """Equations 1 to 3 for one pair, with the whole input of the perceptron built."""

    def span(tokens):
        x = tokens[:, -24:].float()
        mixed = scorer.spans.attention(x)[:, 0].softmax(0) @ x
        return torch.cat(
            [*map(scorer.spans.narrow, (x[0], x[-1], mixed)), scorer.spans.width.weight[min(len(x), 5) - 1]]
        )

    def commonsense(query, inferences):
        sides, weights = [], []
        for matrix, texts in zip(
            scorer.attention.query.weight.chunk(2), (inferences.before, inferences.after), strict=True
        ):
            keys = torch.stack([span(reader.passages([Passage(text)])[0].states) for text in texts] or [0 * query])
            weights.append((keys @ matrix @ query / len(query) ** 0.5).softmax(0) * bool(texts))
            sides.append(weights[-1] @ keys)
        return sides, weights

    ctx_i, ctx_j = span(mentions[i][0]), span(mentions[j][0])
    inputs, blocks, weights = (
        [ctx_i, ctx_j, ctx_i * ctx_j],
        [*scorer.from_mentions.weight.chunk(2), scorer.from_product.weight],
        {},
    )
    if scorer.attention:
        for place, (query, own, other) in enumerate([(ctx_i, i, j), (ctx_j, j, i)]):
            source = own if scorer.config.variant == "intra-span" else other
            sides, weights[source] = commonsense(query, mentions[source][1])
            inputs += sides
            blocks += [layer.weight.chunk(2)[place] for layer in scorer.from_inferences]
    return scorer.head((torch.cat(blocks, dim=1) @ torch.cat(inputs) + scorer.from_product.bias).relu())[0], weights


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("narrow", [None, 5])
@pytest.mark.parametrize("variant", ["baseline", "intra-span", "inter-span"])
def test_the_factored_scorer_equals_the_plain_one(reader, variant, narrow, device):
    documents = with_inferences(
        [marked("The [storm and rain] [came]."), marked("No events."), marked("A [xylophone] [vote].")]
    )
    documents[2].events[1].inferences = Inferences(after=["a", "fire came", "b", "c", "the strike"])
    resolver, encoded = untrained(reader, variant=variant, narrow=narrow, features="none"), reader(documents)
    mentions = [
        (states.states[start:stop], event.inferences)
        for document, states in zip(documents, encoded, strict=True)
        for event, (start, stop) in zip(document.events, states.ranges(document.events), strict=True)
    ]
    group = resolver.group(documents, encoded, reader)
    pairs = group.graph["pair"].events.tolist()
    expected = [plain_score(resolver.scorer, reader, mentions, i, j) for i, j in pairs]
    logits = torch.stack([logit for logit, _ in expected])
    grads = torch.autograd.grad(logits.square().sum(), list(resolver.parameters()))

    found, close = resolver.to(device).scorer(group), {"atol": 2e-3, "rtol": 2e-3, "check_device": False}
    torch.testing.assert_close(found.logits, logits, **close)
    torch.testing.assert_close(
        torch.autograd.grad(found.logits.square().sum(), list(resolver.parameters())), grads, **close
    )
    torch.testing.assert_close(resolver.scorer(group, torch.tensor([5, 2])).logits, logits[[5, 2]], **close)
    for row, (_, weights) in enumerate(expected):
        for mention, sides in weights.items():
            for side, own in enumerate(sides):
                torch.testing.assert_close(
                    found.weights[row, pairs[row].index(mention), side, : len(own)], own, **close
                )


def test_retrieval_is_linear_and_finds_equal_words(reader, monkeypatch):
    documents = toy_corpus(12)
    whole = untrained(reader).group(documents, reader(documents), reader)
    monkeypatch.setattr(likeness, "ROWS_AT_ONCE", 7)
    retrieved = untrained(reader, neighbours=12).group(documents, reader(documents), reader)
    rows = {tuple(pair): at for at, pair in enumerate(whole.graph["pair"].events.tolist())}
    assert retrieved.graph["pair"].num_nodes <= 72 * 12
    assert retrieved.graph["pair"].y.sum() == whole.graph["pair"].y.sum()
    wanted = whole.features[[rows[tuple(each)] for each in retrieved.graph["pair"].events.tolist()]]
    # Four columns measure the gap to the best rival candidate, which can only shrink when there are fewer.
    gaps = range(wanted.size(1))[-6:-2]
    others = [at for at in range(wanted.size(1)) if at not in gaps]
    torch.testing.assert_close(retrieved.features[:, others], wanted[:, others])
    assert (retrieved.features[:, gaps] <= wanted[:, gaps] + 1e-5).all()


def test_gold_chains_ids_and_topics_change_no_score(reader):
    documents, resolver = toy_corpus(4), untrained(reader, layers=2)
    others = [each.replace(id="x", topic=None).with_chains("abcabc") for each in documents]
    assert torch.equal(
        *(resolver.scorer(resolver.group(each, reader(each), reader)).logits for each in (documents, others))
    )
