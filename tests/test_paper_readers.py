"""BiDAF and Match-LSTM of recipes/, at tiny sizes."""

import json
import random
from dataclasses import replace

import pytest
import torch

from recipes.paper_readers import train
from recipes.paper_readers.networks import NETWORKS
from recipes.paper_readers.reader import load
from textattack_probe import ProbeError, load_dataset

FACTS = [
    ("Who wrote the book?", "The old book was written by Ada Byron.", "Ada Byron"),
    ("When did the war end?", "In 1918, after four long years, the war ended.", "1918"),
    ("Who wrote it?", "The film is dull. Its story is by Bo.", "Bo"),
]
PAIRS = [fact[:2] for fact in FACTS]


@pytest.fixture(scope="module")
def questions(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "questions.json"
    path.write_text(json.dumps([{"question": q, "context": c, "answers": [a], "title": a} for q, c, a in FACTS]))
    return path


@pytest.fixture(scope="module")
def settings(tiny_folder):
    return train.Settings("bidaf", tiny_folder(), steps=4, hidden=8)


@pytest.fixture(scope="module", params=NETWORKS)
def trained(request, settings, questions, tmp_path_factory):
    out = tmp_path_factory.mktemp("reader")
    train.run(replace(settings, network=request.param, steps=60, dropout=0.0), questions, out)
    return out


def test_it_learns_its_questions_and_padding_changes_no_score(trained):
    reader = load(trained)
    assert [one.answer for one in reader(PAIRS)] == [answer for *_, answer in FACTS]
    with torch.no_grad():
        for pair, batched in zip(PAIRS, reader.span_logits(PAIRS), strict=True):
            (alone,) = reader.span_logits([pair])
            torch.testing.assert_close((batched.starts, batched.ends), (alone.starts, alone.ends), atol=1e-4, rtol=0)


def test_it_reads_any_text(trained):
    answers = load(trained)([("", "Bo"), ("Who?", ""), ("Who\ud800?", "\u200b"), ("Who?", "東京")])
    assert [one.answer for one in answers] == ["Bo", "", "\u200b", "東京"]


def test_both_commands_open_its_model_file(trained, questions, cli, stock, tmp_path):
    done = cli("check", f"{trained}/model.py:model", questions, "--threat", "noise", "--out", tmp_path)
    assert (done.status, json.loads((tmp_path / "summary.json").read_text())["clean"]["value"]) == (0, 1)
    source = ["--model-from-file", trained / "model.py", "--dataset-from-file", questions]
    done = stock("attack", "--recipe", "add-any^num_words=1,epochs=1", *source, "-n", 1)
    assert "Ada Byron (F1 100%)" in done.out


def test_a_crop_holds_the_answer():
    row, generator = train.Row(torch.zeros(1), torch.arange(20), 7, 9), random.Random(0)
    crops = [row.cropped(window, generator) for window in (2, 5, 5, 5, 12, 30) * 5]
    assert {tuple(crop.passage[crop.first : crop.last + 1].tolist()) for crop in crops} == {(7, 8, 9)}
    assert {len(crop.passage) for crop in crops} == {3, 5, 12, 20}


def test_a_training_that_was_stopped_ends_with_the_same_weights(settings, questions, tmp_path, monkeypatch):
    examples, losses, loss_of = load_dataset(questions).examples, [], train.loss_of

    def stopping_at_the_fourth(*arguments):
        losses.append(loss_of(*arguments))
        if len(losses) == 4:
            raise KeyboardInterrupt
        return losses[-1]

    train.train(settings, examples, tmp_path / "whole")
    monkeypatch.setattr(train, "_STEPS_A_CHECKPOINT", 2)
    monkeypatch.setattr(train, "loss_of", stopping_at_the_fourth)
    with pytest.raises(KeyboardInterrupt):
        train.train(settings, examples, tmp_path / "stopped")
    assert not (tmp_path / "stopped/model.py").exists()
    train.train(settings, examples, tmp_path / "stopped")
    assert len(losses) == 6
    torch.testing.assert_close(
        *(load(tmp_path / name).model.state_dict() for name in ("whole", "stopped")), atol=0, rtol=0
    )
    with pytest.raises(ProbeError, match="differs in its seed, data"):
        train.train(replace(settings, seed=1), examples[:2], tmp_path / "stopped")


def test_training_ends_at_its_time_limit(settings, questions, tmp_path, monkeypatch):
    monkeypatch.setattr(train, "MOST_MINUTES", 0)
    with pytest.raises(ProbeError, match="0 minutes were spent"):
        train.run(settings, questions, tmp_path)
    assert not (tmp_path / "model.py").exists()


def test_held_out_articles_are_scored_and_not_trained_on(settings, questions, tmp_path, capsys):
    train.run(replace(settings, hold_out=2), questions, tmp_path / "some")
    assert "on 2 held-out questions" in capsys.readouterr().out
    with pytest.raises(ProbeError, match="No question is left"):
        train.run(replace(settings, hold_out=3), questions, tmp_path / "all")
