import json

import pytest

from eig import InputError
from eig.io import read
from tests.builders import arrows

CAT = """<Document doc_name="d">
<token t_id="1" sentence="0">Rain</token><token t_id="2" sentence="0">shut</token><token t_id="3" sentence="0">it</token>
<token t_id="4" sentence="0">down</token><token t_id="5" sentence="0">.</token><token t_id="6" sentence="1">Downpour</token>
<Markables>
<ACTION_OCCURRENCE m_id="1" climaxEvent="TRUE"><token_anchor t_id="1"/></ACTION_OCCURRENCE>
<NEG_ACTION_STATE m_id="2"><token_anchor t_id="2"/><token_anchor t_id="4"/></NEG_ACTION_STATE>
<LOC_FAC m_id="3"><token_anchor t_id="3"/></LOC_FAC>
<ACTION_OCCURRENCE m_id="4"><token_anchor t_id="6"/></ACTION_OCCURRENCE><ACTION_OCCURRENCE m_id="5"/>
</Markables><Relations>
<PLOT_LINK r_id="1" relType="FALLING_ACTION"><source m_id="2"/><target m_id="1"/></PLOT_LINK>
<PLOT_LINK r_id="2" relType="PRECONDITION"><source m_id="1"/><target m_id="3"/></PLOT_LINK>
<CROSS_DOC_COREF r_id="3" note="ACT1"><source m_id="1"/><source m_id="4"/><target m_id="5"/></CROSS_DOC_COREF>
</Relations></Document>"""
TIMEML = """<TimeML><DOCID>d</DOCID><TEXT>Prices <EVENT eid="e1">rose</EVENT> <!-- c --><SIGNAL>after</SIGNAL> R&amp;D
<EVENT eid="e2">cuts</EVENT>.</TEXT><MAKEINSTANCE eiid="i1" eventID="e1"/><MAKEINSTANCE eiid="i2" eventID="e2"/>
<CLINK eventInstanceID="i2" relatedToEventInstance="i1"/>
<TLINK relType="AFTER" eventInstanceID="i1" relatedToEventInstance="i2"/></TimeML>"""
MAVEN = {
    "id": "m",
    "tokens": [["A", "storm", "hit", "."], ["The", "gale", "cut", "power", "."]],
    "events": [
        {
            "id": "E1",
            "mention": [
                {"id": "a", "sent_id": 0, "offset": [1, 2]},
                {"id": "b", "sent_id": 1, "offset": [1, 2]},
            ],
        },
        {"id": "E2", "mention": [{"id": "c", "sent_id": 1, "offset": [2, 4]}]},
    ],
    "temporal_relations": {"BEFORE": [["TIME_1", "E2"]]},
    "causal_relations": {"CAUSE": [], "PRECONDITION": [["E1", "E2"]]},
}


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def test_jsonl_with_a_bom_windows_line_ends_and_blank_lines(saved):
    path = saved("a.JSONL", '\ufeff{"text": "x\u2028y"}\r\n\r\n{"id": 7, "text": "z", "events": []}\r\n')
    assert [(each.id, each.text, each.events) for each in read(path)] == [
        ("a-1", "x\u2028y", None),
        ("7", "z", []),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a"', "Invalid JSON"),
        ('["a"]', "object"),
        ('{"id": "x"}', "text: Field required"),
        ('{"text": "ab", "events": [{"start": 1, "end": 9}]}', "'e1': offsets 1 to 9"),
        ('{"text": "ab", "events": [{"start": 0, "end": 1, "text": "b"}]}', "offsets hold 'a'"),
        (
            '{"text": "ab", "events": [{"start": 0, "end": 1}], "relations": [{"source": "e1", "target": "e7"}]}',
            "'e7'",
        ),
        ('{"version": 2, "text": "a"}', "version 2"),
        (json.dumps({"text": "a" * 1_000_001}), "limit is 1,000,000"),
        (json.dumps({"text": "a", "events": [{"start": 0, "end": 1}] * 5001}), "limit is 5,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_jsonl_line_is_named(saved, line, message):
    with pytest.raises(InputError, match=rf"a\.jsonl:3: .*{message}"):
        list(read(saved("a.jsonl", f'{{"text": "fine"}}\n\n{line}\n')))


@pytest.mark.parametrize(
    "table",
    [
        'id,text\na,"One, two; three."\nb,"Four\nfive"\n',
        '\ufeffID;Text\r\na;"One, two; three."\r\n\r\n;\r\nb;"Four\r\nfive"\r\n',
        'My articles\n\n id \t TEXT \t\na\tOne, two; three.\t\nb\t"Four\nfive"\t\n',
        'sep=|\nid|text\na|One, two; three.\nb|"Four\nfive"',
        'id, text\ra, "One, two; three."\rb, "Four\rfive"\r',
    ],
)
def test_tables_as_people_save_them(saved, table):
    assert [(each.id, each.text) for each in read(saved("t.csv", table))] == [
        ("a", "One, two; three."),
        ("b", "Four\nfive"),
    ]


def test_other_columns_pass_through(saved):
    (document,) = read(saved("t.tsv", "Body\tDate\tevents\nx\t2020\t3\n"), text_column="body")
    assert (document.id, document.text, document.model_extra) == (
        "t-1",
        "x",
        {"Date": "2020", "column_events": "3"},
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id,body\n1,x", "--text-column"),
        ("t.csv", "id,text\n1,a\n2,one, two", "t.csv:3: more cells"),
        ("t.csv", 'id,text\n1,"never closed\n2,b', "t.csv:2: broken quoting"),
        ("t.csv", "id,text\n1,a\n1,b", "two documents have the id '1'"),
        ("a.txt", "ok\ncafé".encode("cp1252"), "a.txt:2: .*--encoding"),
        ("a.txt", "café".encode("utf-16"), "--encoding"),
        ("a.xml", "<Document>\n<token>", "a.xml:2: broken XML"),
        ("a.xml", "<rss/>", "not CAT XML"),
        ("a.json", '[{"text": "a"}]', "a.json:1: a JSON array"),
        ("a.pdf", "%PDF", "--input-format"),
        ("a.html", "<html><body></body></html>", "no article"),
        ("m.jsonl", json.dumps(MAVEN).replace("[2, 4]", "[2, 9]"), "m.jsonl:1: mention 'c'"),
    ],
)
def test_bad_files_are_named(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        list(read(saved(name, content)))


def test_a_named_encoding(saved):
    assert next(read(saved("a.txt", "café\r\nx".encode("utf-16")), encoding="utf-16")).text == "café\nx"


def test_a_web_page_gives_its_article(saved):
    article = "A storm hit the coast on Monday and cut power to thousands of homes, officials said. " * 4
    page = f"<html><body><nav><a href='/'>Home</a></nav><article><h1>Storm</h1><p>{article}</p></article><script>x()</script>"
    assert next(read(saved("a.html", page))).text == f"Storm\n\n{article.strip()}"


def test_cat(saved, caplog):
    (document,) = read(saved("d.xml.xml", CAT))
    assert (document.id, document.text, arrows(document)) == (
        "d",
        "Rain shut it down.\nDownpour",
        {("Rain", "shut down")},
    )
    assert [(each.chain, each.central) for each in document.events] == [
        ("ACT1", True),
        (None, None),
        ("ACT1", None),
    ]
    assert "dropped 1 causal link" in caplog.text


def test_timeml(saved):
    (document,) = read(saved("d.tml", TIMEML))
    assert (document.text, arrows(document)) == ("Prices rose after R&D\ncuts.", {("cuts", "rose")})
    assert (document.relations[1].type, document.relations[1].source) == ("before", "e2")


def test_xml_loads_no_external_entity(saved):
    entity = f'<!DOCTYPE TimeML [<!ENTITY x SYSTEM "{saved("other.txt", "other").as_uri()}">]>'
    with pytest.raises(InputError, match="broken XML"):
        list(read(saved("d.tml", f"{entity}<TimeML><TEXT>a &x;</TEXT></TimeML>")))


def test_maven_links_every_mention(saved):
    (document,) = read(saved("m.jsonl", json.dumps(MAVEN)))
    assert arrows(document) == {("storm", "cut power"), ("gale", "cut power")}
    assert [event.chain for event in document.events] == ["m:E1", "m:E1", "m:E2"]
    unlabelled = {"id": "m", "tokens": MAVEN["tokens"], "event_mentions": MAVEN["events"][0]["mention"]}
    assert [(e.text, e.chain) for e in next(read(saved("t.jsonl", json.dumps(unlabelled)))).events] == [
        ("storm", None),
        ("gale", None),
    ]


@pytest.mark.parametrize(("newline", "shift"), [("\n", 0), ("\r\n", 0), ("\r\n", 1)])
def test_brat_whichever_line_ends_its_offsets_count(saved, newline, shift):
    saved("d.txt", f"Rain fell.{newline}Ann left.")
    lines = [
        "T1\tWeather 5 9\tfell", f"T2\tMove {15 + shift} {19 + shift}\tleft", f"T3\tPerson {11 + shift} {14 + shift}\tAnn",
        "E1\tWeather:T1", "E2\tMove:T2 Agent:T3", "R1\tCause Arg1:E1 Arg2:E2\t", "#1\tAnnotatorNotes T1\tsure",
    ]  # fmt: skip
    (document,) = read(saved("d.ann", newline.join(lines)).parent)
    assert (len(document.events), arrows(document)) == (2, {("fell", "left")})


@pytest.mark.parametrize("line", ["T2\tEvent 0 4\tSnow", "R1\tCause Arg1:T1 Arg2:T9", "T2\tEvent four"])
def test_a_bad_brat_line_is_named(saved, line):
    saved("d.txt", "Rain fell.")
    with pytest.raises(InputError, match=r"d\.ann:2: "):
        list(read(saved("d.ann", f"T1\tEvent 5 9\tfell\n{line}")))


def test_a_folder_in_natural_order_with_distinct_ids(saved, tmp_path, caplog):
    for name in ("10.txt", "2.txt", "2.md", "sub/2.txt", ".hidden.txt", "photo.png"):
        saved(name, "x")
    assert [each.id for each in read(tmp_path)] == ["2", f"{tmp_path}/2.txt", "10", "sub/2"]
    assert "photo.png: passed over" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"), [("a.jsonl", '{"text": "One."}\n{broken\n'), ("a.csv", 'text\nOne.\n"broken\n')]
)
def test_lines_are_read_as_they_are_asked_for_but_a_folder_passes_over_whole_files(saved, tmp_path, name, content):
    documents, errors = read(saved(name, content)), []
    assert next(documents).text == "One."
    with pytest.raises(InputError, match=name):
        next(documents)
    saved("b.jsonl", '{"text": "Two."}\n')
    assert ([each.text for each in read(tmp_path, on_error=errors.append)], len(errors)) == (["Two."], 1)
