"""One small file of each format that eig parses itself."""

SAMPLES = {
    "native.jsonl": '{"version": 1, "id": "a", "text": "The storm cut power.", "sentences": [[0, 20]], "annotated": [0], "events": [{"id": "e1", "start": 4, "end": 9, "spans": [[4, 6], [7, 9]]}, {"start": 10, "end": 13, "chain": "c"}], "relations": [{"source": "e1", "target": "e2", "score": 0.5}]}\n',
    "maven.jsonl": '{"id": "m", "tokens": [["The", "storm"], ["cut", "power"]], "events": [{"id": "A", "mention": [{"id": "a", "sent_id": 0, "offset": [1, 2]}]}, {"id": "B", "mention": [{"id": "b", "sent_id": 1, "offset": [0, 1]}]}], "causal_relations": {"CAUSE": [["A", "B"]]}, "temporal_relations": {"BEFORE": [["A", "B"]]}}\n',
    "table.csv": 'Articles\nid,text,topic\n1,"The storm, then ""rain"".",t\n2,A fire.,\n',
    "table.tsv": "text\tsource\nThe storm came.\tx\n",
    "brat.ann": "T1\tEvent 4 9\tstorm\nT2\tEvent 10 13;14 19\tcut power\nE1\tCut:T2\nR1\tCause Arg1:T1 Arg2:E1\n*\tEquiv T1 T2\nA1\tCentral T1\nN1\tReference T1 chain:c\tstorm\n",
    "cat.xml": '<Document><token t_id="1" sentence="0">storm</token><token t_id="2" sentence="1">cut</token><Markables><ACTION_OCCURRENCE m_id="1"><token_anchor t_id="1"/></ACTION_OCCURRENCE><EVENT m_id="2"><token_anchor t_id="2"/></EVENT></Markables><Relations><PLOT_LINK relType="PRECONDITION"><source m_id="1"/><target m_id="2"/></PLOT_LINK><INTRA_DOC_COREF r_id="3"><source m_id="1"/></INTRA_DOC_COREF></Relations></Document>',
    "timeml.tml": '<TimeML><TEXT>The <EVENT eid="e1">storm</EVENT> <EVENT eid="e2" eiid="i2">cut</EVENT> power.</TEXT><MAKEINSTANCE eiid="i1" eventID="e1"/><CLINK eventInstanceID="i1" relatedToEventInstance="i2"/></TimeML>',
    "chains.conll": "#begin document (a); part 000\na 0 The (1\na 1 storm 1)|(2)\n\na 0 cut (2)\n#end document\n",
    "inferences.examples": "Context: The storm cut power.\nEvent: cut\nBefore: A tree fell.\nAfter: 1. Homes went dark.\nEND\n",
    "config.yaml": "data: {source: esl, dev_topics: [37, 41]}\ntraining:\n  epochs: 5\n",
}
