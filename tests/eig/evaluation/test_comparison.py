import numpy as np
import pytest
from scipy import stats

from eig.evaluation.comparison import paired_bootstrap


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
