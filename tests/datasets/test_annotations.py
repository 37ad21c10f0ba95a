import json

import pandas
import pytest

import textattack_probe
from tests.datasets.reading import read_rows
from textattack_probe import ProbeError, load_dataset, load_victim
from textattack_probe.defenses.decision import decided
from textattack_probe.tasks.classification.matching import in_model_terms

CLASSES = ["negative", "positive"]
ONE = [("a warm film", ["positive"]), ("a dull, slow film", ["negative"]), ("a fine cast", ["positive"])]
TOPICS = ["plot", "cast", "music"]
SEVERAL = [("a warm film", ["plot", "cast"]), ("a dull, slow film", ["music"]), ("a fine cast", [])]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(rows):
    return pandas.DataFrame(rows).to_csv(index=False)


def choices(labels, name="mood", **more):
    result = [{"from_name": name, "to_name": "text", "type": "choices", "value": {"choices": labels}}]
    return {"result": result if labels else [], "was_cancelled": False, **more}


def task(number, text, *annotations):
    return {"id": number, "data": {"text": text}, "annotations": annotations, "predictions": [choices(["guess"])]}


def flat_tasks(rows, several=lambda value: value):
    for number, (text, labels) in enumerate(rows, start=1):
        mood = several({"choices": labels}) if len(labels) > 1 else "".join(labels)
        yield {"annotation_id": number, "annotator": 1, "id": number, "lead_time": 0.5, "mood": mood, "text": text}


def value(labels):
    return labels[0] if len(labels) == 1 else labels


def verdicts(rows):
    every = sorted({label for _, labels in rows for label in labels})
    for label in every:
        for text, labels in rows:
            yield {"text": text, "label": label, "answer": "accept" if label in labels else "reject", "_task_hash": 1}


EXPORTS = {
    "prodigy choice": lambda rows: lines({"text": t, "accept": own, "answer": "accept"} for t, own in rows),
    "prodigy binary": lambda rows: lines(verdicts(rows)),
    "prodigy as csv": lambda rows: table(verdicts(rows)),
    "fasttext": lambda rows: "".join("".join(f"__label__{one} " for one in own) + f"{t}\n" for t, own in rows),
    "fasttext, labels last": lambda rows: "".join(
        t + "".join(f"\t__label__{one}" for one in own) + "\n" for t, own in rows
    ),
    "label studio": lambda rows: json.dumps([task(n, t, choices(own)) for n, (t, own) in enumerate(rows)]),
    "label studio min": lambda rows: json.dumps(list(flat_tasks(rows))),
    "label studio csv": lambda rows: table(flat_tasks(rows, json.dumps)),
    "doccano": lambda rows: lines({"id": 1, "text": t, "label": own, "Comments": []} for t, own in rows),
    "doccano csv": lambda rows: table({"id": 1, "text": t, "label": "#".join(own), "Comments": ""} for t, own in rows),
    "argilla": lambda rows: json.dumps(
        [
            {
                "fields": {"review": t},
                "suggestions": {"mood": {"value": "guess"}},
                "responses": {"mood": [{"value": value(own), "user_id": "u"}], "note": []},
            }
            for t, own in rows
        ]
    ),
    "argilla flat": lambda rows: lines(
        {
            "status": "completed",
            "text": t,
            "mood.responses": [value(own), "guess"],
            "mood.responses.status": ["submitted", "discarded"],
            "mood.suggestion": "guess",
        }
        for t, own in rows
    ),
    "argilla 1": lambda rows: lines(
        {"text": t, "inputs": {"text": t}, "prediction": None, "annotation": value(own), "annotation_agent": "u"}
        for t, own in rows
    ),
    "argilla feedback": lambda rows: lines(
        {"text": t, "mood": [{"user_id": "u", "value": value(own), "status": "submitted"}], "mood-suggestion": "guess"}
        for t, own in rows
    ),
}


def read(path, classes=CLASSES, **options):
    examples = read_rows(path, unlabelled=None, **options).examples
    return [(one.texts[0], classes[one.truth.class_in(classes)]) for one in examples]


def constant(classes, **options):
    scores = [0.9] + [0.1 / (len(classes) - 1)] * (len(classes) - 1)
    return load_victim(lambda texts: [scores] * len(texts), labels=classes, **options)


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_with_one_label_a_text(file, notices, tool):
    assert read(file(EXPORTS[tool](ONE), "export.txt")) == [(text, labels[0]) for text, labels in ONE]
    assert not notices


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_with_several_labels_a_text(file, tool):
    examples = load_dataset(file(EXPORTS[tool](SEVERAL))).examples
    found = [(one.texts[0], [TOPICS[member] for member in one.truth.set_in(TOPICS).members]) for one in examples]
    assert found == SEVERAL


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_s_texts_alone(file, tool):
    examples = read_rows(file(EXPORTS[tool](ONE)), unlabelled=True).examples
    assert [(one.texts[0], one.truth) for one in examples] == [(text, None) for text, _ in ONE]


@pytest.mark.parametrize("tool", ["prodigy choice", "fasttext", "label studio csv", "doccano", "argilla"])
@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("detect", [None, "positive"])
@pytest.mark.parametrize("stray", [["postive"], ["negative", "postive"]])
def test_a_label_that_fits_no_class_is_refused_with_its_row(file, tool, multi_label, detect, stray):
    path = file(EXPORTS[tool]([*ONE, ("a bright film", stray)]))
    with pytest.raises(ProbeError, match=r"'postive'.* in (line|item) [45]"):
        textattack_probe.check(constant(CLASSES, multi_label=multi_label), path, detect=detect, threats="noise")


def test_a_row_without_a_class_is_not_taken_for_a_harmless_one():
    rows = [*ONE, ("a bright film", [])]
    with pytest.raises(ProbeError, match="row 3 has no label"):
        textattack_probe.check(constant(CLASSES), rows, detect="positive", threats="noise")


BINARY = [
    {"text": "a dull film", "label": "POSITIVE", "answer": "reject"},
    {"text": "a warm film", "label": "POSITIVE", "answer": "accept"},
    {"text": "a film", "label": "POSITIVE", "answer": "ignore"},
]


@pytest.mark.parametrize("classes", [CLASSES, CLASSES[::-1]])
def test_a_lone_label_that_was_rejected_is_the_other_of_two_classes(file, notices, classes):
    path = file(lines(BINARY))
    assert read(path, classes) == [("a dull film", "negative"), ("a warm film", "positive")]
    assert notices == [f"{path}, line 3: Texts without an accepted annotation are left out."]
    assert [classes[one.truth] for one in load_dataset(path, labels=classes).examples] == CLASSES


def test_among_three_classes_a_rejection_serves_only_a_detector(file):

    rows, classes = read_rows(file(lines(BINARY))), ["positive", "neutral", "negative"]
    with pytest.raises(ProbeError, match="no class for 'not positive', first in line 1"):
        in_model_terms(rows, constant(classes))
    for multi_label in (False, True):
        detector = decided(constant(classes, multi_label=multi_label), None, "positive")
        assert [one.truth for one in in_model_terms(rows, detector).examples] == [0, 1]


def test_a_rejection_among_several_labels_leaves_the_class_open(file, notices):
    rows = [*BINARY[:2], {"text": "a slow film", "label": "NEGATIVE", "answer": "accept"}]
    assert read(file(lines(rows))) == [("a warm film", "positive"), ("a slow film", "negative")]
    assert "line 1: Texts without" in notices[0]


@pytest.mark.parametrize("tool", ["prodigy as csv", "label studio csv", "doccano csv"])
def test_an_export_whose_header_was_retyped(file, tool):
    header, rows = EXPORTS[tool](ONE).split("\n", 1)
    path = file(f"{header.upper().replace('D_T', 'D T')}\n{rows}")
    assert read(path) == [(text, labels[0]) for text, labels in ONE]


@pytest.mark.parametrize("tool", ["doccano", "argilla flat"])
def test_texts_that_share_a_line_are_not_merged(file, tool):
    assert len(read(file(EXPORTS[tool](ONE).replace("\n", "\r")))) == len(ONE)


def test_answers_that_are_the_labels_stay_labels(file):
    path = file("text,label,answer\na fine paper,x,accept\na thin paper,y,reject\n")
    assert [label for _, label in read(path, ["accept", "reject"], label_column="answer")] == ["accept", "reject"]


def test_annotators_are_merged_and_what_is_left_out_is_named_without_its_text(file):
    good, bad = choices(["positive"]), choices(["negative"])
    tasks = [
        task(1, "secret one", good, bad, good),
        task(2, "secret two", good, bad),
        task(3, "secret three"),
        task(4, "secret four", good | {"was_cancelled": True}),
        task(5, "secret five", good, good, bad | {"ground_truth": True}),
    ]
    path = file(json.dumps(tasks))
    assert read(path) == [("secret one", "positive"), ("secret five", "negative")]
    assert read_rows(path).notices == [
        f"{path}, item 3, item 4: Texts without an accepted annotation are left out.",
        f"{path}, item 2: Texts on which no majority of the annotators agrees are left out.",
    ]


def test_one_of_several_questions_has_to_be_named(file):
    both = {"result": choices(["positive"])["result"] + choices(["plot"], "topic")["result"]}
    path = file(json.dumps(task(1, "a warm film", both)))
    with pytest.raises(ProbeError, match=r"'mood', 'topic'.*--label-column"):
        load_dataset(path)
    assert read(path, TOPICS, label_column="Topic") == [("a warm film", "plot")]


def test_annotations_in_an_unknown_form_are_not_dropped_in_silence(file):
    path = file(lines({"text": text, "annotations": [{"label": 7, "user": 1}]} for text, _ in ONE))
    with pytest.raises(ProbeError, match="annotations in 'annotations' are in a form that cannot be read"):
        read_rows(path, unlabelled=None)


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("classes", [CLASSES, ["__label__negative", "__label__positive"]])
def test_fasttext_s_prefix_in_a_table_or_in_a_model_s_classes(file, separator, classes):
    path = file("label,text\n__label__positive,a warm film\n__label__negative,dull\n".replace(",", separator))
    assert read(path, classes) == [("a warm film", classes[1]), ("dull", classes[0])]


def test_a_fasttext_line_without_a_label_is_refused(file):
    with pytest.raises(ProbeError, match="line 2: the label"):
        load_dataset(file("__label__positive a warm film\na dull film\n"))


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("v1,v2,,\nham,See you,,\nspam,Win a secret, prize, now\nham,All is well,,\n", "line 3: Cells in unnamed"),
        ("label,text,Unnamed: 2\nham,See you,\nspam,Win a secret, prize\n", "line 3: Cells in unnamed"),
        ("question,answers,context,\nWho?,Ada,Ada left, a secret\n", "line 2: Cells in unnamed"),
        ('{"text": "a secret", "label": 1}\n{"text": null, "label": 0}\n', "line 2: The text is empty or null"),
        ('{"text": "a secret"}\n{"text": null}\n', "line 2: Rows without any value are left out"),
        ("text,label\na secret,1\n" + ",0\n" * 7, "line 6, line 7 and 2 more: The text is empty"),
    ],
)
def test_a_text_that_is_not_all_there_is_warned_of_by_its_row(file, content, warning):
    (notice,) = read_rows(file(content), unlabelled=None).notices
    assert warning in notice
    assert "secret" not in notice
