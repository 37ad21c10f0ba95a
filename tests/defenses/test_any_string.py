"""No defense raises on any string, or takes long over one."""

import time

import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests import toys
from textattack_probe import load_victim
from textattack_probe.defenses import AbstainDefense, ExplicitDefense, RerankDefense, RestoreDefense
from textattack_probe.defenses.windows.wrapper import WindowsDefense
from textattack_probe.runtime.windows import WindowsLayer

TRAINING = ["a great film", "an awful film", "open the final report"]
PIECES = [*"._-'’@#$£*!|+/:;, \n\t01\u0301\u200b\U000e0061İßσⓐ𝐩р中\ud800", "final", "pdf", "GREAT", "fi lm", "<SPLIT>"]
STRINGS = st.text() | st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join)


def _keywords():
    return load_victim(toys.keywords, labels=["0", "1"])


CLASSIFIERS = {
    "restore": lambda: RestoreDefense(_keywords(), TRAINING, masked_lm=None),
    "restore --abstain": lambda: RestoreDefense(_keywords(), TRAINING, masked_lm=None, abstain_within=2.0),
    "explicit": lambda: ExplicitDefense(_keywords(), TRAINING),
    "explicit --context": lambda: ExplicitDefense(_keywords(), TRAINING, context=True),
    "windows": lambda: WindowsDefense(
        _keywords(), WindowsLayer({"detect": 1, "penalties": {}, "has_threshold": False})
    ),
    "abstain": lambda: AbstainDefense(load_victim(toys.cautious, labels=["0", "1", "ABSTAIN"])),
}


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_classifier_s_defense_answers_any_string(kind):
    defense = CLASSIFIERS[kind]()

    @settings(max_examples=200)
    @given(STRINGS)
    @example("open final_report.pdf")
    def answers(text):
        rows = defense([text, "a great film"])
        assert torch.allclose(rows.sum(1), torch.ones(2, dtype=rows.dtype))
        assert rows[1].argmax() == 1

    answers()


@pytest.mark.parametrize("kind", ["restore", "explicit"])
def test_a_corrector_s_time_is_linear(kind):
    """Quadratic work on any of these takes ten seconds or more."""
    defense = CLASSIFIERS[kind]()
    for text in ("a-" * 10_000, "a" + "\u0301\u0316" * 50_000, "ab." * 7_000, "a" * 100_000, "a@" * 10_000):
        defense.correct(text[:20])
        started = time.process_time()
        assert defense.correct(text) == text
        assert time.process_time() - started < 3


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "sentencepiece"])
def test_restore_with_a_language_model_answers_any_string(kind, tiny_folder):
    folder = tiny_folder(kind=kind, head="ForMaskedLM")
    defense = RestoreDefense(_keywords(), TRAINING, masked_lm=folder)

    # The language model is asked about `fim`, which can be `film`, `firm` or `him`.
    @settings(max_examples=40)
    @given(STRINGS, STRINGS)
    @example("\ud800 a ", " \udfff")
    @example("[MASK] [MA[MASK]SK] ", " \x00")
    @example("!" * 300, "中" * 300)
    def answers(before, after):
        rows = defense([f"{before} fim {after}", f"{before} gre\ud800t fim", f"{before} a\ud800fim", "a great film"])
        assert torch.allclose(rows.sum(1), torch.ones(4, dtype=rows.dtype))
        assert rows[3].argmax() == 1

    answers()
    assert defense.correct("\ud800 an awfull film \udfff") == "\ud800 an awful film \udfff"


def test_rerank_answers_any_strings(tiny):
    defense = RerankDefense(load_victim(tiny(head="ForQuestionAnswering"), no_answer=False))

    # The reader's own tokenizer takes no lone surrogate.
    texts = STRINGS.filter(lambda text: "\ud800" not in text)

    @given(texts, texts)
    def answers(question, context):
        (prediction,) = defense([(question, context)])
        assert prediction.answer in context

    answers()


@pytest.mark.parametrize("text", ["open final_report.pdf", "my_notes.txt", "win_£1.50", "see a_b.c-d_e.f"])
def test_restore_leaves_a_name_with_several_separators_alone(text):
    assert CLASSIFIERS["restore"]().correct(text) == text
