import json
from pathlib import Path
from types import SimpleNamespace

import joblib
import numpy as np
import peft
import pytest
import safetensors.torch
import skops.io
import torch
import transformers
from sentence_transformers import CrossEncoder
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import textattack_probe
from textattack_probe import ProbeError, load_victim
from textattack_probe.models import runtime

TEXTS = ["claim your prize", "free prize inside", "lunch today", "see you today", "claim lunch", "see you"]
LABELS = ["spam", "spam", "ham", "ham", "ham", "ham"]


def fitted(estimator, labels=LABELS):
    return make_pipeline(TfidfVectorizer(), estimator).fit(TEXTS, labels)


def test_a_scikit_learn_pipeline_keeps_its_class_names_and_scores():
    pipeline = fitted(LogisticRegression(C=100))
    victim = load_victim(pipeline)
    assert victim.labels == ["ham", "spam"]
    assert np.allclose(victim(TEXTS), pipeline.predict_proba(TEXTS))
    run = textattack_probe.check(pipeline, list(zip(TEXTS, LABELS, strict=True)), detect="spam", threats="typos:1")
    assert (run.summary.clean.value, run.summary.false_alarms.value, run.summary.examples) == (1, 0, 2)
    broken = [result.perturbed["text"] for result in run.results() if result.state == "broken"]
    assert set(pipeline.predict(broken)) == {"ham"}


@pytest.mark.parametrize("estimator", [LinearSVC(), FixedThresholdClassifier(LogisticRegression(), threshold=0.3)])
def test_an_estimator_s_own_predict_decides(estimator):
    pipeline, texts = fitted(estimator), [*TEXTS, "nothing known", "claim"]
    victim = load_victim(pipeline)
    assert [victim.labels[number] for number in victim(texts).argmax(1)] == list(pipeline.predict(texts))


def test_a_threshold_is_for_an_estimator_s_own_probabilities():
    pipeline = fitted(FixedThresholdClassifier(LogisticRegression(), threshold=0.1))
    flagged = load_victim(pipeline, threshold=0.4)(TEXTS).argmax(1)
    assert flagged.tolist() == (pipeline.predict_proba(TEXTS)[:, 1] >= 0.4).tolist() == [1, 1, 0, 0, 0, 0]
    with pytest.raises(ProbeError, match="has no predict_proba"):
        load_victim(fitted(LinearSVC()), threshold=0.4)


@pytest.mark.parametrize("wrapper", [OneVsRestClassifier, MultiOutputClassifier])
def test_a_multi_label_estimator(wrapper):
    truth = [["prize" in text, "today" in text] for text in TEXTS]
    victim = load_victim(
        fitted(wrapper(LogisticRegression(C=100)), np.array(truth, dtype=int)), labels=["prize", "day"]
    )
    assert (victim.multi_label, (victim(TEXTS) >= 0.5).tolist()) == (True, truth)


def test_anything_with_predict_proba():
    class Model:
        def predict_proba(self, texts):
            return np.array([[0.25, 0.75]] * len(texts))

    assert load_victim(Model())(["x"]).tolist() == [[0.25, 0.75]]


class OneColumn(LogisticRegression):
    """With three classes, CatBoost's `predict` has the shape (n, 1)."""

    def predict(self, features):
        return super().predict(features)[:, None]


def test_a_predict_of_one_column_is_not_multi_label():
    truth = ["spam", "spam", "food", "ham", "food", "ham"]
    victim = load_victim(fitted(OneColumn(C=100), truth))
    assert [victim.labels[number] for number in victim(TEXTS).argmax(1)] == truth


class LikeSetFit:
    """Its columns follow its head's classes, and its `labels` only name class numbers."""

    multi_target_strategy = None

    def __init__(self, truth, labels):
        self.model_head, self.labels = fitted(LogisticRegression(C=100), truth), labels

    def predict_proba(self, texts):
        return torch.from_numpy(self.model_head.predict_proba(texts))

    def predict(self, texts):
        return [one if isinstance(one, str) else self.labels[one] for one in self.model_head.predict(texts)]

    __call__ = predict


@pytest.mark.parametrize("truth", [LABELS, [0, 0, 1, 1, 1, 1]])
@pytest.mark.parametrize("labels", [None, ["spam", "ham"], ["ham", "spam"]])
def test_setfit_s_classes_are_those_of_its_head(truth, labels):
    victim = load_victim(LikeSetFit(truth, ["spam", "ham"]), labels=labels)
    victim.settle(TEXTS)
    assert (victim(TEXTS)[:, victim.labels.index("spam")] > 0.8).tolist() == [label == "spam" for label in LABELS]


class Filter:
    """It has no `classes_`, and flags from a threshold of its own."""

    def __init__(self, names=("ham", "spam"), threshold=0.5):
        self.names, self.threshold = names, threshold

    def predict_proba(self, texts):
        return [[0.1, 0.9] if "prize" in text else [0.6, 0.4] if "claim" in text else [0.9, 0.1] for text in texts]

    def predict(self, texts):
        return [self.names[row[1] >= self.threshold] for row in self.predict_proba(texts)]


class CallableFilter(Filter):
    __call__ = Filter.predict_proba


@pytest.mark.parametrize("kind", [Filter, CallableFilter])
def test_any_object_s_own_predict_decides_even_where_the_sample_does_not_show_it(kind):
    victim = load_victim(kind(threshold=0.3), labels=["ham", "spam"])
    victim.settle(["a prize", "lunch"])
    assert victim(["claim it", "lunch"]).argmax(1).tolist() == [1, 0]


@pytest.mark.parametrize(("model", "labels"), [(Filter(), ["spam", "ham"]), (Filter(("no", "yes"), 0.3), ["a", "b"])])
def test_scores_that_predict_contradicts_are_refused(model, labels):
    with pytest.raises(ProbeError, match=r"own predict does not agree.*--labels"):
        load_victim(model, labels=labels).settle(TEXTS)


@pytest.mark.parametrize("predict", [str.lower, Filter().predict_proba])
def test_a_predict_that_gives_no_classes_is_left_alone(predict):
    model = SimpleNamespace(predict=predict, predict_proba=Filter().predict_proba)
    assert load_victim(model)(["a prize"]).tolist() == [[0.1, 0.9]]


def test_an_object_like_detoxify():
    def predict(texts):
        return {"toxicity": [0.4 if "rude" in text else 0.01 for text in texts], "threat": [0.02] * len(texts)}

    rows = [("a rude remark", ["toxicity"]), ("a kind remark", [])]
    options = {"multi_label": True, "detect": "toxicity", "threshold": 0.3, "threats": "noise"}
    run = textattack_probe.check(SimpleNamespace(predict=predict), rows, **options)
    assert (run.summary.clean.value, run.summary.false_alarms.value) == (1, 0)


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_zero_shot_pipeline(tiny, multi_label):
    model, tokenizer = tiny(labels=("contradiction", "neutral", "entailment"))
    model.config.label2id = {"entailment": 2}
    bare = transformers.ZeroShotClassificationPipeline(model=model, tokenizer=tokenizer)
    options = {"candidate_labels": ["film", "food"], "multi_label": multi_label}
    made = transformers.ZeroShotClassificationPipeline(model=model, tokenizer=tokenizer, **options)
    answer = made("a good film")
    expected = [answer["scores"][answer["labels"].index(label)] for label in ("film", "food")]
    for victim in (load_victim(made), load_victim(bare, labels=["film", "food"], multi_label=multi_label)):
        assert (victim.labels, victim.multi_label) == (["film", "food"], multi_label)
        assert victim(["a good film"])[0].tolist() == pytest.approx(expected, abs=1e-5)
    with pytest.raises(ProbeError, match="candidate labels"):
        load_victim(bare)


@pytest.mark.parametrize(("labels", "activation"), [("abc", None), ("a", None), ("a", torch.nn.Identity())])
def test_a_cross_encoder(tiny, tmp_path, labels, activation):
    model, tokenizer = tiny(labels=tuple(labels))
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    pair = "a good film", "a plot"
    logits = model(**tokenizer(*pair, return_tensors="pt")).logits[0].detach()
    expected = logits.softmax(0).tolist() if len(labels) > 1 else [1 - logits.sigmoid().item(), logits.sigmoid().item()]
    victim = load_victim(CrossEncoder(str(tmp_path), activation_fn=activation))
    assert victim([pair])[0].tolist() == pytest.approx(expected, abs=1e-5)
    with pytest.raises(ProbeError, match="pairs of texts"):
        victim(["one text", "another"])


class OtherRuntime:
    """Like Optimum's ONNX models, it has a config and a `forward`, and is no PyTorch module."""

    def __init__(self, network):
        self.config, self.device, self.forward = network.config, network.device, network.forward

    def __call__(self, **inputs):
        return self.forward(**inputs)


@pytest.mark.parametrize("labels", ["abc", "a"])
def test_a_pipeline_over_another_runtime(tiny, labels):
    model, tokenizer = tiny(labels=tuple(labels))
    pipeline = transformers.TextClassificationPipeline(model=model, tokenizer=tokenizer)
    expected = load_victim(pipeline)(TEXTS)
    pipeline.model = OtherRuntime(model)
    assert torch.allclose(load_victim(pipeline, labels=list("xyz")[: expected.shape[1]])(TEXTS), expected, atol=1e-4)


def test_a_pipeline_s_network_is_never_moved(tiny, monkeypatch):
    model, tokenizer = tiny()
    pipeline = transformers.TextClassificationPipeline(model=model, tokenizer=tokenizer, device="cpu")
    before = pipeline("a good film")
    monkeypatch.setenv("TA_DEVICE", "meta")
    assert runtime.device().type == "meta"
    assert load_victim(pipeline).model is model
    assert load_victim(pipeline, device="meta").model.device.type == "meta"
    assert pipeline("a good film") == before


def test_a_skops_file_loads_and_a_pickle_needs_trust(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pipeline = fitted(LogisticRegression(C=100))
    skops.io.dump(pipeline, "filter.skops")
    joblib.dump(pipeline, "filter.joblib")
    Path("sms.tsv").write_text("".join(f"{label}\t{text}\n" for text, label in zip(TEXTS, LABELS, strict=True)))
    refused = cli("check", "filter.joblib", "sms.tsv", "--threat", "noise")
    assert (refused.status, "is a pickle" in refused.err, "--trust-code" in refused.err) == (2, True, True)
    for model in (["filter.skops"], ["filter.joblib", "--trust-code"]):
        assert "Accuracy is 100.0% on clean text" in cli("check", *model, "sms.tsv", "--threat", "noise").out
    for number, model in enumerate([pipeline, "filter.skops", "filter.joblib"]):
        textattack_probe.defend("explicit", model, "sms.tsv", out=str(number), trust_code=number == 2)
        defended = load_victim(str(number), trust_code=number == 2)
        assert np.allclose(defended(["free pirze"]), pipeline.predict_proba(["free prize"]))
    with pytest.raises(ProbeError, match="is a pickle"):
        load_victim("2")


class Shouting(transformers.TextClassificationPipeline):
    def preprocess(self, inputs, **options):
        return super().preprocess(inputs + " !" if isinstance(inputs, str) else inputs, **options)


@pytest.mark.parametrize("kind", [transformers.TextClassificationPipeline, Shouting])
@pytest.mark.parametrize("activation", [None, "sigmoid"])
def test_a_pipeline_gives_its_own_scores_for_a_pair_a_long_text_and_three_classes(tiny, kind, activation):
    model, tokenizer = tiny(labels=("a", "b", "c"))
    pipeline = kind(model=model, tokenizer=tokenizer, function_to_apply=activation)
    victim = load_victim(pipeline)
    for ours, theirs in [("good " * 200,) * 2, (("a film", "a plot"), {"text": "a film", "text_pair": "a plot"})]:
        scores = {one["label"]: one["score"] for one in pipeline([theirs], top_k=None, truncation=True)[0]}
        assert victim([ours])[0].tolist() == pytest.approx([scores[name] for name in "abc"], abs=1e-5)
    assert (victim.multi_label, victim.white_box) == (bool(activation), kind is not Shouting)


@pytest.mark.parametrize(
    "config",
    [
        peft.LoraConfig(task_type="SEQ_CLS", r=2, init_lora_weights=False),
        peft.PromptTuningConfig(task_type="SEQ_CLS", num_virtual_tokens=3),
    ],
    ids=["lora", "prompt"],
)
def test_an_adapter_from_its_folder_and_from_memory(tiny_folder, tmp_path, config):
    base = tiny_folder(head="ForPreTraining")
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    model = peft.get_peft_model(
        transformers.AutoModelForSequenceClassification.from_pretrained(base, num_labels=3), config
    )
    for parameter in model.eval().parameters():
        parameter.data += parameter.requires_grad * torch.randn_like(parameter) / 10
    model.save_pretrained(tmp_path)
    expected = torch.cat([model(**tokenizer(text, return_tensors="pt")).logits for text in TEXTS]).double().softmax(1)
    for victim in (load_victim(tmp_path), load_victim((model, tokenizer))):
        assert torch.allclose(victim(TEXTS), expected, atol=1e-4)


def test_an_adapter_that_would_leave_a_layer_random_is_refused(tiny_folder, tmp_path):
    base = transformers.AutoModelForSequenceClassification.from_pretrained(tiny_folder(head="ForMaskedLM"))
    peft.get_peft_model(base, peft.LoraConfig(task_type="SEQ_CLS", r=2)).save_pretrained(tmp_path)
    with pytest.raises(ProbeError, match=r"bert\.pooler\.dense.*modules_to_save"):
        load_victim(tmp_path)


def test_folders_that_are_no_whole_model_name_the_cause(tiny_folder):
    bare, body, deeper = Path(tiny_folder()), Path(tiny_folder(head="Model")), Path(tiny_folder())
    for file in bare.glob("*token*"):
        file.unlink()
    (body / "modules.json").write_text("[]")
    weights = safetensors.torch.load_file(deeper / "model.safetensors") | {"hidden.weight": torch.ones(32, 32)}
    safetensors.torch.save_file(weights, deeper / "model.safetensors", {"format": "pt"})
    for folder, cause in [(bare, "holds no tokenizer"), (body, "SetFit"), (deeper, r"no place for \(hidden.weight")]:
        with pytest.raises(ProbeError, match=cause):
            load_victim(folder)


def test_a_checkpoint_from_a_class_that_we_lack_is_warned_of(tiny_folder, check, summary):
    path = Path(tiny_folder(), "config.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"architectures": ["MeanPooledBert"]}))
    check(path.parent, "--threat", "noise", "-n", 1)
    assert summary()["warnings"][0].startswith("The model was saved as MeanPooledBert, and runs here as BertFor")
