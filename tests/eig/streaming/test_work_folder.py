import random
import sqlite3

import pytest

from eig import InputError, Pipeline
from eig.io import read, write
from eig.nn.encoder import TextEncoder
from eig.streaming import WorkFolder, phases
from eig.streaming.ledger import Ledger, Phase
from tests.builders import arrows, marked, raw_corpus


@pytest.fixture(scope="module")
def pipeline(toy_models):
    return Pipeline.load(**toy_models)


@pytest.fixture(autouse=True)
def _small_tasks(monkeypatch):
    monkeypatch.setattr(phases, "CHARACTERS_PER_TASK", 300)


@pytest.fixture
def encoded(monkeypatch):
    """The sentences that the encoder has read."""
    seen, forward = [], TextEncoder.forward
    monkeypatch.setattr(
        TextEncoder, "forward", lambda self, new: seen.extend(p.text for p in new) or forward(self, new)
    )
    return seen


def predict(pipeline, folder, documents, accumulate=True, **options):
    with WorkFolder(folder, accumulate=accumulate) as work:
        work.add(documents)
        return list(pipeline.stream(work, **options))


@pytest.mark.parametrize("seed", range(4))
def test_a_run_that_stops_again_and_again_ends_as_a_whole_one_does(pipeline, tmp_path, monkeypatch, seed):
    documents, chance, record, stops = raw_corpus(18), random.Random(seed), Ledger.record, []
    whole = pipeline(documents)

    def unreliable(self, results, phase):
        if chance.random() < 0.4:
            stops.append(phase)
            raise ConnectionResetError
        return record(self, results, phase)

    monkeypatch.setattr(Ledger, "record", unreliable)
    resumed = None
    while resumed is None:
        try:
            resumed = predict(pipeline, tmp_path, documents)
        except ConnectionResetError:
            assert len(stops) < 100
    assert len(set(stops)) > 1
    assert resumed == whole


def test_tomorrows_articles_join_todays_chains(pipeline, tmp_path, encoded):
    today = predict(pipeline, tmp_path, raw_corpus(12))
    encoded.clear()
    *kept, new = predict(
        pipeline, tmp_path, {"id": "new", "topic": "t0", "text": f"The {today[0].events[0].text} came."}
    )
    assert kept == today
    assert encoded == [new.text]
    assert new.events[0].chain == today[0].events[0].chain


def test_another_threshold_links_again_and_encodes_nothing(pipeline, tmp_path, encoded):
    documents = raw_corpus(6)
    wanted, usual = pipeline(documents, threshold=0), predict(pipeline, tmp_path, documents)
    encoded.clear()
    assert predict(pipeline, tmp_path, [], threshold=0) == wanted != usual
    assert encoded == []


def test_a_spoiled_state_is_encoded_again(pipeline, tmp_path):
    documents = raw_corpus(3)
    predict(pipeline, tmp_path, documents)
    empty, cut, zeroed = (tmp_path / "states").glob("*/*")
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-9])
    zeroed.write_bytes(zeroed.read_bytes()[:-200] + bytes(200))
    scores = [[link.score for link in each.links] for each in predict(pipeline, tmp_path, [], threshold=0)]
    for own, wanted in zip(scores, pipeline(documents, threshold=0), strict=True):
        assert own == pytest.approx([link.score for link in wanted.links], abs=2e-3)


def test_a_changed_document_is_refused_with_its_whole_batch(pipeline, tmp_path):
    first = predict(pipeline, tmp_path, ["The storm came."])
    with pytest.raises(InputError, match="another document with the id 'doc-1'"):
        predict(pipeline, tmp_path, [{"id": "new", "text": "The rain came."}, {"id": "doc-1", "text": "Other."}])
    assert predict(pipeline, tmp_path, []) == first


def test_a_folder_for_resuming_forgets_other_input(pipeline, tmp_path):
    predict(pipeline, tmp_path, ["The storm came.", "The fire came."], accumulate=False)
    assert predict(pipeline, tmp_path, ["The rain came."], accumulate=False) == pipeline("The rain came.")


def test_states_are_not_taken_for_those_of_other_events(pipeline, tmp_path):
    earlier, later = (
        marked("The [storm] came. The fire caused the delay."),
        marked("The storm came. The [fire] caused the [delay]."),
    )
    predict(pipeline, tmp_path, earlier, accumulate=False, threshold=0)
    assert predict(pipeline, tmp_path, later, accumulate=False, threshold=0) == pipeline(later, threshold=0)


def test_a_callers_own_objects_pass_through_and_cannot_be_stored(pipeline, tmp_path):
    given = {"text": "The storm came.", "source": object()}
    assert pipeline(given)[0].source is given["source"]
    with pytest.raises(InputError, match="'doc-1' cannot be stored"):
        predict(pipeline, tmp_path, given)


def test_foreign_busy_and_later_folders_are_refused(tmp_path):
    with WorkFolder(tmp_path / "a"), pytest.raises(InputError, match="another run"), WorkFolder(tmp_path / "a"):
        pass
    sqlite3.connect(tmp_path / "a" / "corpus.sqlite").execute("PRAGMA user_version = 9")
    with pytest.raises(InputError, match="version 9"), WorkFolder(tmp_path / "a"):
        pass
    (tmp_path / "a" / "corpus.sqlite").write_text("no database" * 99)
    with pytest.raises(InputError, match=r"corpus\.sqlite: file is not a database"), WorkFolder(tmp_path / "a"):
        pass
    with pytest.raises(InputError, match="no work folder"), WorkFolder(tmp_path):
        pass


def test_two_chains_get_the_better_supported_direction_and_a_repeat_does_not_vote():
    documents = [marked("[rain|r] [flood|f]", [link], id=f"d{at}") for at, link in enumerate([(1, 2), (2, 1), (2, 1)])]
    ledger = Ledger(sqlite3.connect(":memory:"))
    ledger.add(documents)
    for document, score in zip(documents, (0.9, 0.4, 0.4), strict=True):
        document.links[0].score = score
    assert [ledger.record(documents, Phase.LINKS), ledger.record(documents[1:], Phase.LINKS)] == [3, 0]
    assert [arrows(document) for document in ledger.results()] == [{("rain", "flood")}] * 3


def test_the_command_adds_to_its_work_folder_and_leaves_no_other(eig, model_options, tmp_path):
    documents = raw_corpus(8)
    for day, own in (("today", documents[:5]), ("tomorrow", documents[5:])):
        write(own, tmp_path / f"{day}.jsonl")
        outcome = eig("predict", tmp_path / f"{day}.jsonl", *model_options, "--work", tmp_path / "work")
    assert len(outcome.out.splitlines()) == 8
    assert eig("predict", tmp_path / "today.jsonl", *model_options, "--out", tmp_path / "out.jsonl").status == 0
    assert [each.id for each in read(tmp_path / "out.jsonl")] == [each.id for each in documents[:5]]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["out.jsonl", "today.jsonl", "tomorrow.jsonl", "work"]
