import re

from eig.datasets.written_causes import marked_document, read_written_causes
from eig.text import lemma
from tests.builders import arrows


def test_marks_become_events_and_links():
    document = marked_document("a", ["The [e:delay] came from [c:fog].", "[Rain] and [hail]."])
    assert document.text == "The delay came from fog. Rain and hail."
    assert ([event.text for event in document.events], arrows(document)) == (
        ["delay", "fog", "Rain", "hail"],
        {("fog", "delay")},
    )


def test_a_denied_cause_has_no_link_and_no_mark_is_left():
    documents = read_written_causes()
    denied = [each for each in documents if each.text.count(".") == 1 and re.search(r"\bnot\b|nothing", each.text)]
    assert len(denied) > 20
    assert not any(each.links for each in denied)
    assert not any(re.search(r"[][<>{}]|\b[ceCE]:", each.text) for each in documents)


def test_training_examples_share_no_event_with_the_test_cases(pytestconfig):
    cases = (pytestconfig.rootpath / "benchmarks" / "cases.txt").read_text()
    tested = {lemma(word) for word in re.findall(r"\[(?:[ce]:)?(\w+)\]", cases)}
    assert len(tested) > 120
    assert not tested & {lemma(event.text) for document in read_written_causes() for event in document.events}
