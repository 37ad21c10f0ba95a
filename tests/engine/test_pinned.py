"""The results of release 0.3.0 on tiny models. Only a new version of a threat or a recipe may move them."""

import json
from pathlib import Path

import pytest

PINNED = Path(__file__).with_name("pinned.json")
FIELDS = ("id", "attack", "status", "perturbed", "output", "score", "covered", "certified", "limit", "word_edits")
CHAR, FEW = "probe-char^max_candidates=4", ["-n", 5, "--concurrency", 1]
OF_A_DETECTOR = [f"--threat={name}" for name in ("noise", "typos:1", "disguise:2", "padding:20")]
COMMANDS = {
    "check": ["check", "keywords", "--threat", "noise", "--threat", "typos:1", "--threat", "typos:2"],
    "check of labels": ["check", "numbers_only", "--threat", "typos:2", *FEW],
    "check of a detector": ["check", "keywords", "--detect", 1, *FEW, *OF_A_DETECTOR],
    "check of a network": ["check", "network", "--unlabelled", "--threat", "typos:1", "--threat", "disguise:1", *FEW],
    "check of a reader": ["check", "last_number", "--threat", "noise", "--threat", "word-salad", "-n", 2],
    "audit": ["audit", "keywords", "--attack", "probe-char", "--attack", "deepwordbug", "--attack", "probe-min-edit"],
    "audit with a budget": ["audit", "keywords", "--attack", "probe-char", "--max-queries", 5],
    "audit with a target": ["audit", "three_classes", "--attack", "probe-char^target_class=1"],
    "audit with a certificate": ["audit", "sturdy", "--attack", "probe-exhaustive^kinds='swap'", *FEW],
    "audit of an abstention": ["audit", "cautious", "--labels", "0,1,ABSTAIN", "--attack", "probe-char^goal='force'"],
    "audit of a network": ["audit", "network", "--attack", CHAR, *FEW],
    "audit of a reader": ["audit", "last_number", "--attack", "add-any-guided", "-n", 2],
}
QUESTIONS = [
    {"question": "When did Ada move to Paris?", "context": "Ada moved to Paris in 1850.", "answers": ["1850"]},
    {"question": "How many cats has Bo?", "context": "Bo has 3 cats and 2 dogs.", "answers": ["3"]},
]


@pytest.mark.parametrize("name", COMMANDS)
def test_results_are_as_released(name, cli, reviews, tiny_folder, tmp_path, stored, summary):
    command, model, *options = COMMANDS[name]
    (questions := tmp_path / "questions.json").write_text(json.dumps(QUESTIONS))
    data = questions if model == "last_number" else reviews
    model = tiny_folder() if model == "network" else f"tests.toys:{model}"
    assert cli(command, model, data, "--out", tmp_path / "run", *options).status == 0
    figures = summary()
    scores = figures["threats"] if command == "check" else {"worst case": figures["worst_case"]}
    found = {
        "scores": {row: [round(score[end], 6) for end in ("value", "upper")] for row, score in scores.items()},
        "results": [
            [*(row[key] for key in FIELDS), len(row["variants"]) or row["queries"], len(row["heat"])]
            for row in stored(tmp_path / "run")
        ],
    }
    assert found == json.loads(PINNED.read_text(encoding="utf-8"))[name]
