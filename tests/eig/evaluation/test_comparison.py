import numpy as np
import pytest
from scipy import stats

from eig.evaluation.comparison import mean_edge_weights, paired_bootstrap


def test_the_paired_bootstrap_against_scipys():
    chance = np.random.default_rng(1)
    gold = chance.integers(1, 30, 40)
    first, second = (
        np.stack([chance.binomial(gold, rate, (2, 40)), *np.broadcast_to(gold, (2, 2, 40))], axis=2)
        for rate in (0.5, 0.6)
    )

    def gain(documents):
        totals = [each[:, documents].sum(1) for each in (first, second)]
        return np.diff([np.mean(2 * each[:, 0] / (each[:, 1] + each[:, 2])) for each in totals])[0]

    wanted = stats.bootstrap([np.arange(40)], gain, method="percentile", n_resamples=4000, rng=0).confidence_interval
    found = paired_bootstrap(first, second)
    assert found == pytest.approx({"gain": gain(np.arange(40)), "low": wanted.low, "high": wanted.high}, abs=0.005)
    assert paired_bootstrap(first, first) == {"gain": 0, "low": 0, "high": 0}


def test_folds_may_choose_different_depths():
    runs = [{"edge_weights": each} for each in ({}, {"E1": [1.0]}, {"E1": [3.0, 5.0]})]
    assert mean_edge_weights(runs) == {"E1": [2.0, 5.0]}
