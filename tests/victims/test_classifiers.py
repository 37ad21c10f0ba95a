import numpy as np
import pytest
import torch
import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper

from textattack_probe import ProbeError, load_victim
from textattack_probe.attack_recipes import ProbeChar
from textattack_probe.victims import CallableClassifier, TransformerClassifier
from textattack_probe.victims.local import heads

TEXTS = ["A warm, funny film.", "The plot drags and the jokes land with a thud.", "", "A warm, funny film"]


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "sentencepiece"])
def test_scores_equal_the_stock_wrapper_s(tiny, kind):
    model, tokenizer = tiny(kind, labels=("a", "b", "c"))
    for inputs in (TEXTS, [("The soup was rich", "I left"), ("The soup", "")]):
        expected = HuggingFaceModelWrapper(model, tokenizer)(inputs).softmax(-1).double()
        scores = TransformerClassifier(model, tokenizer)(inputs)
        assert torch.allclose(scores, expected, atol=1e-4)
        assert (scores.sum(1) - 1).abs().max() < 1e-9


def test_what_tokenizes_alike_is_evaluated_once(tiny):
    victim = TransformerClassifier(*tiny())
    assert len(victim(["great film", "GREAT  film", "dull film"])) == 3
    assert victim.meter.passes == 2


def test_a_decoder_without_a_padding_token(tiny):
    tokenizer = tiny()[1]
    tokenizer.cls_token = None
    config = transformers.GPT2Config(vocab_size=len(tokenizer), n_embd=16, n_layer=1, n_head=2, n_positions=64)
    victim = TransformerClassifier(transformers.GPT2ForSequenceClassification(config), tokenizer)
    assert torch.allclose(victim(TEXTS), torch.cat([victim([text]) for text in TEXTS]), atol=1e-6)
    trace = victim.trace({"text": TEXTS[0]}, lambda logits: logits[:, 0])
    assert trace.classified == len(trace.tokens) - 1
    assert trace.attention_times_gradient.any()


def test_a_model_in_training_mode_runs_without_dropout_and_stays_as_found(tiny):
    model, tokenizer = tiny()
    expected = TransformerClassifier(model, tokenizer)(TEXTS)
    model.train().requires_grad_(False)
    model.bert.embeddings.eval()
    victim, kernel = TransformerClassifier(model, tokenizer), model.config._attn_implementation
    assert torch.allclose(victim(TEXTS), expected, atol=1e-5)
    with torch.inference_mode():
        assert victim.get_grad(TEXTS[0])["gradient"].any()
    assert (model.training, model.bert.embeddings.training, model.config._attn_implementation) == (True, False, kernel)
    assert all(parameter.grad is None and not parameter.requires_grad for parameter in model.parameters())


def test_a_model_goes_to_the_accelerator_unless_it_has_a_device_map(tiny, monkeypatch):
    monkeypatch.setenv("TA_DEVICE", "meta")
    mapped, tokenizer = tiny()
    mapped.hf_device_map = {"": "cpu"}
    assert TransformerClassifier(mapped, tokenizer).model.device.type == "cpu"
    assert TransformerClassifier(*tiny()).model.device.type == "meta"


def test_a_plain_wrapper_shares_its_weights_and_a_subclass_is_called_as_it_is(tiny):
    class Shouting(HuggingFaceModelWrapper):
        def __call__(self, texts):
            return torch.tensor([[0.0, 5.0]] * len(texts))

    model, tokenizer = tiny()
    adapted = ProbeChar.build(HuggingFaceModelWrapper(model, tokenizer)).goal_function.model
    assert isinstance(adapted, TransformerClassifier)
    assert adapted.model is model
    assert ProbeChar.build(Shouting(model, tokenizer)).goal_function.model(["x"])[0, 1] > 0.99


def test_an_untrained_head_is_refused(tiny_folder):
    folder = tiny_folder(head="ForMaskedLM")
    with pytest.raises(ProbeError, match="its head is untrained"):
        load_victim(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    wrapper = HuggingFaceModelWrapper(model, transformers.AutoTokenizer.from_pretrained(folder))
    with pytest.raises(ProbeError, match="its head is untrained"):
        ProbeChar.build(wrapper)
    model.classifier.bias.data += 0.01  # As any training would.
    assert ProbeChar.build(wrapper).goal_function.model.model is model


@pytest.mark.parametrize(("spread", "warnings"), [(1.0, 1), (1.6, 0)])
def test_a_ranker_s_zero_bias_is_no_sign_of_an_untrained_head(tiny, notices, spread, warnings):
    model, _ = tiny(labels=("relevant",))
    model.config.architectures = [type(model).__name__]
    model.classifier.bias.data.zero_()
    model.classifier.weight.data *= spread * model.config.initializer_range / model.classifier.weight.data.std()
    heads.check_classifier_head(model)
    assert len(notices) == warnings


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("./nowhere", "no model folder"),
        ("nowhere.py:f", "no file"),
        ("tests.toys:nothing", "has no attribute 'nothing'"),
    ],
)
def test_a_model_that_is_not_there(name, message):
    with pytest.raises(ProbeError, match=message):
        load_victim(name)


def test_a_regression_model_is_refused(tiny):
    with pytest.raises(ProbeError, match="regression model"):
        TransformerClassifier(*tiny(labels=("score",)))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ([0.2, 0.8], 0.8),
        (np.array([0.2, 0.7999], dtype=np.float32), 0.8),
        ([0.0, np.log(4)], 0.8),
        (0.8, 0.8),
        (np.int64(1), 1),
        ("POSITIVE", 1),
        (" Positive.\n", 1),
        ({"pos": 0.8, "neg": 0.2}, 0.8),
        ({"label": "negative", "score": 0.8}, 0.2),
        ([{"label": "positive", "score": 0.8}, {"label": "negative", "score": 0.2}], 0.8),
    ],
)
def test_a_function_s_answers_become_probabilities(answer, expected):
    victim = CallableClassifier(lambda texts: [answer], labels=["negative", "positive"])
    assert victim(["x"])[0].tolist() == pytest.approx([1 - expected, expected], abs=1e-3)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([], "one answer for each text"),
        ([[float("nan"), 1]], "not all numbers"),
        (["yes"], "labels="),
        ([None], "not class scores"),
        ([{}], "a class or a score is missing"),
        ([{"score": None}], "a class or a score is missing"),
        ([[{"label": 0}]], "not class scores"),
    ],
)
def test_a_function_s_bad_answers(answers, message):
    with pytest.raises(ProbeError, match=message):
        CallableClassifier(lambda texts: answers)(["x"])
