import math
from statistics import fmean

import pytest
import torch

from eig import Pipeline
from eig.graph import GraphBuilder
from eig.models.pooling import SHARPNESS, pooled_odds
from eig.training import train
from tests.builders import marked, random_document


@pytest.mark.parametrize("seed", range(3))
def test_against_a_loop(seed):
    documents = [random_document([3, 2], seed * 9 + at, topic="ab"[at % 2]) for at in range(6)]
    pairs = [GraphBuilder()(document)["pair"].events for document in documents]
    keys = [
        (each.topic, {each.events[a].text, each.events[b].text})
        for each, own in zip(documents, pairs, strict=True)
        for a, b in own
    ]
    odds = torch.randn(len(keys), generator=torch.Generator().manual_seed(seed)).tolist()
    alike = [[value for other, value in zip(keys, odds, strict=True) if other == key] for key in keys]
    soft = [math.log(fmean(math.exp(SHARPNESS * value) for value in own)) / SHARPNESS for own in alike]
    wanted = [0.7 * own + 0.3 * shared for own, shared in zip(odds, soft, strict=True)]
    assert pooled_odds(documents, pairs, torch.tensor(odds), 0.3).tolist() == pytest.approx(wanted, abs=1e-5)


def test_a_stated_link_lifts_the_same_pair_in_a_sister_article(toy_config, toy_models, tmp_path):
    train(toy_config, tmp_path, ["model.pooling=0.5", "encoder.attention=[1]", "training.epochs=4"])
    pipeline = Pipeline.load(**toy_models | {"model": tmp_path})
    stated = marked("The [storm|s] caused the [flood|f].", topic="t")

    def scores(*documents):
        return [document.links[0].score for document in pipeline(documents, threshold=0)]

    sister, stranger = (marked("The [storm|s] came. The [flood|f] came.", topic=topic) for topic in "tu")
    assert scores(stated, sister)[1] > scores(stated, stranger)[1] == scores(sister)[0]
    assert scores(stated, sister)[0] == pytest.approx(scores(stated)[0], abs=2e-4)
