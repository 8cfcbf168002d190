import pytest

from eig import InputError
from eig.evaluation import score_links
from eig.evaluation.comparison import interval
from tests.builders import marked

TEXT = "It [rained] and [flooded] and [froze]. They [left]."


def test_counts_within_and_across_sentences():
    gold, predicted = (
        marked(TEXT, [(1, 2), (2, 1), (2, 3), (3, 4)]),
        marked(TEXT, [(2, 1), (1, 4), (2, 4), (3, 4)]),
    )
    assert score_links([gold], [predicted]) == {
        "intra": {"precision": 1, "recall": 0.5, "f1": pytest.approx(2 / 3)},
        "inter": {"precision": pytest.approx(1 / 3), "recall": 1, "f1": 0.5},
        "all": {"precision": 0.5, "recall": pytest.approx(2 / 3), "f1": pytest.approx(4 / 7)},
    }


def test_direction_counts_only_where_gold_has_one():
    gold, predicted = (
        marked(TEXT, [(1, 2), (2, 3), (3, 4), (1, 4)]),
        marked(TEXT, [(1, 2), (3, 2), (4, 3), (1, 4), (4, 1)]),
    )
    gold.links[2].directed = False
    assert score_links([gold], [predicted], directed=True)["all"]["recall"] == 0.5


def test_mentions_match_by_offsets_and_unannotated_sentences_are_not_judged():
    gold = marked(
        "It [rained] and [flooded]. They left and wept.",
        [(1, 2)],
        sentences=[(0, 22), (23, 42)],
        annotated=[0],
    )
    predicted = marked("[It] [rained] and [flooded]. They [left] and [wept].", [(2, 3), (1, 2), (4, 5), (3, 4)])
    assert score_links([gold], [predicted])["all"] == {
        "precision": 0.5,
        "recall": 1,
        "f1": pytest.approx(2 / 3),
    }


def test_no_predictions_score_zero_with_a_warning(caplog):
    assert score_links([marked(TEXT, [(1, 2)])], [marked(TEXT)])["all"] == {
        "precision": 0,
        "recall": 0,
        "f1": 0,
    }
    assert "no causal link was predicted" in caplog.text


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        (marked(TEXT), "no causal relations"),
        (marked(TEXT, id="other"), "not among the gold"),
        (marked("[a]"), "another in"),
    ],
)
def test_what_cannot_be_scored(gold, message):
    with pytest.raises(InputError, match=message):
        score_links([gold], [marked(TEXT, [(1, 2)])])


def test_the_interval_matches_a_t_table():
    assert interval([1, 2, 3]) == pytest.approx(4.303 / 3**0.5, abs=1e-3)
