import json
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref.conll import aligned_parts
from coref.metrics import score_chains
from coref.metrics.clusters import score_clusters
from eig.io import write
from tests.builders import marked, random_document

partitions = st.dictionaries(st.integers(0, 8), st.integers(0, 3), min_size=1).map(
    lambda chain: [{m for m in chain if chain[m] == c} for c in set(chain.values())]
)


def test_every_case_of_the_reference_scorer(scorer_cases):
    cases = json.loads((scorer_cases / "expected.json").read_text())
    assert len(cases) == len(list(scorer_cases.glob("*.response")))
    for case in cases:
        found = score_clusters(
            aligned_parts(scorer_cases / case["key"], scorer_cases / case["response"]), keep_singletons=True
        )
        for metric in ("muc", "bcub", "ceafe"):
            if metric in case["recall_precision_f1"]:
                own = [found[metric][key] for key in ("recall", "precision", "f1")]
                assert own == pytest.approx(case["recall_precision_f1"][metric], abs=1e-4), (
                    case["response"],
                    metric,
                )


def test_lea_on_the_example_of_moosavi_and_strube():
    found = score_clusters([(["abc", "defg"], ["ab", "cd", "fghi"])], keep_singletons=True)["lea"]
    assert (found["recall"], found["precision"]) == pytest.approx((5 / 21, 1 / 3))


@given(partitions, partitions)
def test_ceaf_and_lea_against_brute_force(gold, output):
    found = score_clusters([(gold, output)], keep_singletons=True)
    best = max(
        sum(2 * len(a & b) / (len(a) + len(b)) for a, b in zip(gold, order, strict=False))
        for order in permutations(output + [set()] * (len(gold) - len(output)))
    )
    assert (found["ceafe"]["recall"], found["ceafe"]["precision"]) == pytest.approx(
        (best / len(gold), best / len(output))
    )

    def links(cluster):
        return set(combinations(sorted(cluster), 2)) or {tuple(cluster)}

    resolved = sum(len(a) * len(links(a) & links(b)) / len(links(a)) for a in gold for b in output)
    assert found["lea"]["recall"] == pytest.approx(resolved / sum(map(len, gold)))


def test_a_mention_in_two_clusters_counts_once_with_a_warning(caplog):
    assert score_clusters([(["ab", "cd"], ["ab", "bcd"])], keep_singletons=True)["conll_f1"] == 1
    assert "1 repeated mentions in the output" in caplog.text


@pytest.mark.parametrize("output", [["xy"], []])
def test_no_mention_in_common(output):
    found = score_clusters([(["ab"], output)], keep_singletons=True)
    assert (found["conll_f1"], found["lea"]["f1"]) == (0, 0)


def test_pooled_and_averaged_over_topics():
    gold = [marked("[a|1] [b|1] [c|1] [d|1]", id="x", topic="x"), marked("[a|2] [b|2]", id="y", topic="y")]
    output = [gold[0], gold[1].with_chains([None, None])]
    assert [score_chains(gold, output, by_topic=each)["muc"]["recall"] for each in (False, True)] == [
        0.75,
        0.5,
    ]


@pytest.mark.parametrize(("setting", "recall"), [("keep", 2 / 3), ("drop", 1)])
def test_the_score_states_what_it_did_with_singletons(eig, tmp_path, setting, recall):
    write([marked("[a|1] [b|1] [c|2]", id="d")], tmp_path / "gold.jsonl")
    write([marked("[a|9] [b|9] c", id="d")], tmp_path / "out.jsonl")
    arguments = ["coref", "score", tmp_path / "gold.jsonl", tmp_path / "out.jsonl", "--singletons", setting]
    found = json.loads(eig(*arguments, "--json").out)
    assert (found["singletons"], found["bcub"]["recall"]) == (setting, pytest.approx(recall))
    assert {"keep": "singletons kept", "drop": "singletons dropped"}[setting] in eig(*arguments).out


def test_conll_files_score_as_the_documents_do(eig, tmp_path):
    gold = [random_document([3, 4], 1, id="a b"), marked("It [shut down|c1], [and [|c2] so", id="#b")]
    output = [random_document([3, 4], 1, id="a b").with_chains("xxyyzzx"), gold[1]]
    for name, documents in (("gold", gold), ("out", output[::-1])):
        write(documents, tmp_path / f"{name}.jsonl")
        eig("convert", tmp_path / f"{name}.jsonl", "--out", tmp_path / f"{name}.conll")
    one, other = (
        json.loads(eig("coref", "score", tmp_path / f"gold.{s}", tmp_path / f"out.{s}", "--json").out)
        for s in ("jsonl", "conll")
    )
    assert 0 < one["conll_f1"] == pytest.approx(other["conll_f1"])


@pytest.mark.parametrize(
    ("mark", "message"), [("(1", "never closed"), ("1)", "never opened"), ("word", "no coreference mark")]
)
def test_a_bad_bracket_names_its_line(eig, tmp_path, mark, message):
    (tmp_path / "a.conll").write_text(f"#begin document (d); part 000\nd 0 0 a (2)\nd 0 1 b {mark}\n#end document\n")
    eig("coref", "score", tmp_path / "a.conll", tmp_path / "a.conll").fails_with("a.conll:3", message)
