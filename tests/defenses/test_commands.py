"""`defend` and `train`, and the audit of what they write."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from textattack_probe import ProbeError, load_dataset, load_victim
from textattack_probe.defenses.explicit import kind as explicit
from textattack_probe.defenses.explicit import siamese_training
from textattack_probe.defenses.training import retraining
from textattack_probe.defenses.training import trainer as training

CHAR = ["--attack", "probe-char^max_candidates=8"]
TEXTS = ["a wodnerful film", "the soup was cold"]


@pytest.fixture(scope="module")
def model(tiny_folder):
    return tiny_folder()


@pytest.fixture
def defend(cli, tmp_path):
    def run(kind, model, *options, out="out", data="sample-reviews"):
        return cli("defend", kind, model, data, "--out", tmp_path / out, *options)

    return run


def lines_of(folder):
    defense = json.loads((folder / "summary.json").read_text())["defense"]
    names = ("right", "wrong", "abstained")
    return defense, {(x["text"], x["setting"]): [x[n] and x[n]["value"] for n in names] for x in defense["lines"]}


def test_the_audit_of_a_defense_worked_out_by_hand(defend, cli, reviews, tmp_path, stored):
    assert defend("explicit", "tests.toys:keywords", data=reviews).status == 0
    swaps = "probe-char^kinds='swap'"
    done = cli("audit", tmp_path / "out", reviews, "--trust-code", "--attack", swaps, "--out", tmp_path / "run")
    defense, lines = lines_of(tmp_path / "run")
    assert lines == {
        ("clean", "undefended"): [0.9, 0.1, 0],
        ("clean", "defended"): [0.9, 0.1, 0],
        (swaps, "undefended"): [0.4, 0.6, 0],
        (swaps, "replayed"): [0.9, 0.1, 0],
        (swaps, "adaptive"): [0.9, 0.1, 0],
    }
    assert [line["right"]["value"] for line in defense["classes"]["1"]] == pytest.approx(
        [5 / 6] * 2 + [0] + [5 / 6] * 2
    )
    assert "on the 5 texts that broke the undefended model, it restores 100.0%" in done.out
    assert "Latency for one clean text" in (tmp_path / "run/report.html").read_text()

    whole = stored(tmp_path / "run/replayed")
    (tmp_path / "run/replayed/results.jsonl").write_text("")
    assert "have not been replayed on 10 of 10" in cli("report", tmp_path / "run").out
    cli("audit", tmp_path / "out", reviews, "--trust-code", "--attack", swaps, "--out", tmp_path / "run")
    assert stored(tmp_path / "run/replayed") == whole


def test_a_replay_that_does_more_harm_than_the_search_lowers_the_worst_case(defend, cli, reviews, tmp_path):
    defend("explicit", "tests.toys:keywords", data=reviews)
    cli(
        "audit",
        tmp_path / "out",
        reviews,
        "--trust-code",
        "--attack",
        "probe-char^kinds='swap'",
        "--out",
        tmp_path / "run",
    )
    path = tmp_path / "run/replayed/results.jsonl"
    path.write_text(path.read_text().replace('"score": 1.0', '"score": 0.0', 1))
    out = " ".join(cli("report", tmp_path / "run").out.split())
    assert "worst case 80.0%" in out
    assert "more harm than any adaptive attack on 1 example." in out


def test_an_abstention_is_neither_right_nor_a_success_even_for_a_stock_recipe(cli, reviews, tmp_path, stored):
    attacks = ["--attack", "pruthi", "--attack", "probe-char^goal='force'", "--attack", "probe-char^kinds='swap'"]
    cli("audit", "tests.toys:cautious", reviews, "--labels", "0,1,ABSTAIN", *attacks, "--out", tmp_path / "run")
    rows = stored(tmp_path / "run")
    won = {(row["attack"], row["output"]) for row in rows if row["status"] == "succeeded"}
    assert won == {("pruthi", 0), ("probe-char^goal='force'", 2)}
    assert lines_of(tmp_path / "run")[1]["probe-char^goal='force'", "adaptive"] == [0.4, 0.1, 0.5]


@pytest.mark.slow
def test_a_stack_opens_elsewhere_without_its_source(defend, cli, stock, tiny_folder, tmp_path):
    source = tiny_folder()
    assert defend("abstain", source, *CHAR, out="first").status == 0
    assert defend("explicit", tmp_path / "first", "--context").status == 0
    expected = load_victim(tmp_path / "out")(TEXTS)
    for folder in (source, tmp_path / "first"):
        shutil.rmtree(folder)
    moved = (tmp_path / "out").rename(tmp_path / "moved")

    victim = load_victim(moved)
    assert victim.labels == ["negative", "positive", "ABSTAIN"]
    assert torch.allclose(victim(TEXTS), expected, atol=1e-5)
    assert {path.suffix for path in moved.rglob("*.*")} <= {".json", ".safetensors", ".py", ""}
    for name in (moved, moved / "model.py"):
        done = stock(
            "attack",
            *["--recipe", CHAR[1], "--model-from-file", name],
            "--dataset-from-file",
            "sample-reviews",
            "-n",
            1,
        )
        assert "(mode):  evade" in done.out
    assert cli("audit", moved, "-n", 3, *CHAR, "--out", tmp_path / "run").status == 0
    assert len(lines_of(tmp_path / "run")[1]) == 5
    assert "abstain last" in defend("augment", moved, out="more").err


@pytest.mark.parametrize("kind", ["abstain", "augment"])
@pytest.mark.slow
def test_a_stopped_training_does_not_load_and_resumes_to_the_same_weights(defend, model, tmp_path, monkeypatch, kind):
    defend(kind, model, *CHAR, out="unbroken")

    def stop(self, args, state, control, **_):
        control.should_save = True
        if state.global_step == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(training._CheckpointByTheClock, "on_step_end", stop)
        assert defend(kind, model, *CHAR).status == 130
    assert (tmp_path / "out/unfinished/checkpoints/checkpoint-2").is_dir()
    with pytest.raises(ProbeError, match="unfinished"):
        load_victim(tmp_path / "out")
    assert "What has changed: --seed (it was 0, and is now 1)" in defend(kind, model, *CHAR, "--seed", 1).err
    assert "Resuming" in defend(kind, model, *CHAR).err
    assert torch.equal(load_victim(tmp_path / "out")(TEXTS), load_victim(tmp_path / "unbroken")(TEXTS))
    assert not torch.allclose(load_victim(tmp_path / "out")(TEXTS)[:, :2], load_victim(model)(TEXTS))
    assert "already holds" in defend(kind, model, *CHAR).out


def test_texts_from_a_run_are_used_only_for_training_rows(defend, cli, model, reviews, tmp_path):
    cli("audit", model, "sample-reviews", *CHAR, "--out", tmp_path / "run")
    assert "40 rows gave" in defend("augment", model, "--from-run", tmp_path / "run").err
    done = defend("augment", model, "--from-run", tmp_path / "run", data=reviews, out="other")
    assert (done.status, "no adversarial text for any of the training rows" in done.err) == (2, True)


@pytest.mark.slow
def test_a_reader_is_augmented_and_audited(defend, cli, tiny_folder, tmp_path):
    reader, words = tiny_folder(head="ForQuestionAnswering"), ["--attack", "add-any^num_words=1,epochs=1,num_common=0"]
    # Its gold answers are its own, so that the random network gets them right and is attacked.
    questions = [example.texts for example in load_dataset("sample-questions").examples[:4]]
    answers = load_victim(reader)(questions)
    rows = [{"question": q, "context": c, "answers": [a.answer]} for (q, c), a in zip(questions, answers, strict=True)]
    (data := tmp_path / "data.json").write_text(json.dumps(rows))
    assert defend("augment", reader, *words, data=data).status == 0
    assert cli("audit", tmp_path / "out", data, *words, "--out", tmp_path / "run").status == 0
    assert lines_of(tmp_path / "run")[1]["clean", "undefended"] == [1, None, None]
    for kind in ("explicit", "abstain"):
        assert "use rerank or augment" in defend(kind, reader, data=data, out=kind).err


def test_a_retrained_reader_keeps_a_share_of_its_old_weights(tiny_folder, monkeypatch):
    reader = load_victim(tiny_folder(head="ForQuestionAnswering"))
    bias = reader.model.qa_outputs.bias
    before = bias.tolist()
    monkeypatch.setattr(retraining, "fine_tune", lambda *_: bias.data.add_(1))
    retraining.augment(reader, [], None)
    assert bias.tolist() == pytest.approx([old + 0.7 for old in before])


def test_a_reader_s_training_rows_point_at_the_answer(tiny_folder):
    reader = load_victim(tiny_folder(head="ForQuestionAnswering"))
    for example in load_dataset("sample-questions").examples[:5]:
        rows = [row for row in reader.features(*example.texts, example.truth) if row["start_positions"]]
        spans = [row["input_ids"][row["start_positions"] : row["end_positions"] + 1] for row in rows]
        assert spans
        assert all(span == reader.tokenizer(example.truth, add_special_tokens=False)["input_ids"] for span in spans)


@pytest.mark.slow
def test_the_siamese_matcher_is_trained_stored_and_reused(defend, model, tmp_path, monkeypatch):
    monkeypatch.setattr("textattack_probe.runtime.restore.index.RAREST_TARGET", 2e-5)
    monkeypatch.setattr(explicit, "train_encoder", lambda *given: siamese_training.train_encoder(*given, steps=10))
    assert defend("explicit", model, "--siamese").status == 0
    assert defend("explicit", model, "--encoder", tmp_path / "out/encoder-0", out="again").status == 0
    for name in ("out", "again"):
        assert load_victim(tmp_path / name).correct("A Wodnerful film") == "A Wonderful film"


def test_bad_requests_leave_the_folder_free(defend, model, tmp_path):
    for arguments, message in [
        (["abstain", "tests.toys:keywords", "--labels", "negative,positive"], "needs a Hugging Face model"),
        (["abstain", model, "--context"], "--context is not an option of abstain"),
        (["abstain", model, "--max-abstention", 5], "0.05 is 5%"),
        (["augment", model, "--epochs", 0], "--epochs must be a number above 0"),
        (["augment", model, "--attack", "probe-char^max_words=-1"], "max_words"),
        (["explicit", model, "--language", "fr"], "Unknown language"),
    ]:
        done = defend(*arguments)
        assert (done.status, message in done.err) == (2, True), done.err
    assert not (tmp_path / "out").exists()
    (tmp_path / "out").mkdir()
    (tmp_path / "out/notes.txt").write_text("mine")
    assert "is not empty" in defend("explicit", model).err


@pytest.mark.slow
def test_train_makes_a_victim_from_a_base_model(cli, tiny_folder, tmp_path):
    command = ["train", tiny_folder(head="ForMaskedLM"), "sample-reviews", "--out", tmp_path / "model"]
    done = cli(*command, "--epochs", 40, "--learning-rate", 5e-3)
    assert (done.status, "train_runtime" in done.out) == (0, False)
    victim, examples = load_victim(tmp_path / "model"), load_dataset("sample-reviews").examples
    assert victim.labels == ["negative", "positive"]
    answers = victim([example.texts[0] for example in examples]).argmax(1).tolist()
    assert sum(answer == example.truth for answer, example in zip(answers, examples, strict=True)) >= 34  # of 40
    assert "on 4 rows. The stored model was then trained on all the rows." in done.out
    assert "What has changed: --epochs (it was 40.0, and is now 3.0); --learning-rate" in cli(*command).err


@pytest.mark.parametrize(("rate", "learns"), [(1e-2, True), (1e-9, False)])
@pytest.mark.slow
def test_train_measures_held_out_rows_and_warns_of_a_model_that_learned_nothing(
    cli, tiny_folder, tmp_path, rate, learns
):
    rows = [f"{'the good' if n % 2 else 'a cold'} {n},{n % 2}" for n in range(300)]
    (data := tmp_path / "data.csv").write_text("\n".join(["text,label", *rows]))
    command = ["train", tiny_folder(head="ForMaskedLM"), data, "--out", tmp_path / "model", "--learning-rate", rate]
    for done in (cli(*command), cli(*command)):
        assert ("Held-out accuracy: 100.0% (89–100) on 30 rows.\n" in done.out) == learns
        assert ("may have learned nothing" in done.err) != learns
    assert "already holds" in done.out
    Path(command[1], "notes.txt").write_text("another base")
    assert "What has changed: the model's files" in cli(*command).err


def test_a_folder_stored_in_format_1_still_opens():
    """It was written by release 0.1.0 and must never be regenerated."""
    folder = Path(__file__).with_name("format-1")
    victim = load_victim(folder / "stack")
    expected = json.loads((folder / "scores.json").read_text())
    assert victim.labels == ["negative", "positive", "ABSTAIN"]
    assert torch.allclose(victim(list(expected)), torch.tensor(list(expected.values())).double(), atol=1e-4)
