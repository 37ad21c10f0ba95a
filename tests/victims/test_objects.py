import json
from pathlib import Path

import joblib
import numpy as np
import peft
import pytest
import safetensors.torch
import skops.io
import torch
import transformers
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import textattack_probe
from textattack_probe import ProbeError, load_victim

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
