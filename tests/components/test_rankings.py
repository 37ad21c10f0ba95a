import pytest
import torch

from textattack_probe.rankings import WHITE_BOX, word_importance
from textattack_probe.text.attacked import new_text, whole_words
from textattack_probe.text.spans import Span
from textattack_probe.victims import TransformerClassifier
from textattack_probe.victims.classifier import Trace

COLUMNS = {"text": "the soup was rich"}


def importance(ranking, victim, columns, label=1, target=None):
    return word_importance(ranking, victim, columns, list(whole_words(new_text(columns)).values()), label, target)


class HandSet:
    """Three one-token words after a classified token, with attention set by hand."""

    def __init__(self, *layers):
        self.attention = torch.tensor(layers)

    def trace(self, columns):
        tokens = [None, Span("text", 0, 1), Span("text", 2, 3), Span("text", 4, 5)]
        return Trace(tokens, 0, None, self.attention, None, None)


def test_attention_is_the_classified_token_s_row():
    victim = HandSet([[0, 0.3, 0.1, 0.6], *[[0, 0, 1, 0]] * 3])
    assert importance("attention", victim, {"text": "a b c"}) == pytest.approx([0.3, 0.1, 0.6])


def test_rollout_follows_attention_through_the_layers():
    # The top layer reads word a, which read word c below.
    below = [[1.0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]]
    above = [[0.0, 1, 0, 0]] * 4
    assert importance("rollout", HandSet(below, above), {"text": "a b c"}) == pytest.approx([0.25, 0, 0.25])


def test_attention_gradient_is_the_margin_s_slope_as_attention_to_a_token_grows(tiny):
    model, tokenizer = tiny()
    victim = TransformerClassifier(model.double(), tokenizer)
    batch = tokenizer(COLUMNS["text"], return_tensors="pt")

    def margin(step):
        scale = torch.ones(batch["input_ids"].shape[1], 1, dtype=torch.float64)
        scale[1] += step  # Scaling a token's value is scaling all attention to it.
        values = [layer.attention.self.value for layer in model.bert.encoder.layer]
        hooks = [value.register_forward_hook(lambda _, __, out: out * scale) for value in values]
        logits = model(**batch).logits[0].detach()
        [hook.remove() for hook in hooks]
        return float(logits[1] - logits[0])

    slope = (margin(1e-5) - margin(-1e-5)) / 2e-5
    assert importance("attention-gradient", victim, COLUMNS)[0] == pytest.approx(slope, rel=1e-3)
    assert importance("attention-gradient", victim, COLUMNS, label=0)[0] == pytest.approx(-slope, rel=1e-3)
    assert importance("attention-gradient", victim, COLUMNS, target=0)[0] == pytest.approx(slope, rel=1e-3)


def test_integrated_gradients_add_up_to_the_change_in_the_margin(tiny):
    model, tokenizer = tiny()
    table = model.get_input_embeddings().weight.data
    table *= 0.1  # So that the path is short enough for eight steps.
    victim = TransformerClassifier(model, tokenizer)
    total = sum(importance("integrated-gradients", victim, COLUMNS))
    with_words = victim([COLUMNS["text"]])[0].log().diff()
    table[5:] = 0
    assert total == pytest.approx(float(with_words - victim([COLUMNS["text"]])[0].log().diff()), rel=0.05)


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "sentencepiece"])
@pytest.mark.parametrize(("ranking", "passes"), list(zip(WHITE_BOX, [3, 1, 1, 24], strict=True)))
def test_every_word_of_a_pair_gets_a_score_at_a_known_cost(tiny, kind, ranking, passes):
    victim = TransformerClassifier(*tiny(kind))
    scores = importance(ranking, victim, {"premise": "İ cafe\u0301 was great", "hypothesis": "I left"})
    assert len(scores) == 6
    assert all(scores)
    assert victim.meter.passes == passes
