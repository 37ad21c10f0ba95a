"""Local language models with a prompt."""

import pytest
import torch
import transformers

import textattack_probe
from tests.conftest import SIZES, tiny_tokenizer
from textattack_probe import ProbeError, load_victim
from textattack_probe.models.fluency import FluencyModel

TEXTS = ["a warm film", "dull", "a slow and very long film", "a cold film"]
LABELS = ["unwatchable", "good"]
TEMPLATE = "Review : {text} It is"
CHAT = "{% for message in messages %}{{ message.role }} : {{ message.content }} [SEP] {% endfor %}reply :"


def generator(family):
    torch.manual_seed(0)
    tokenizer = tiny_tokenizer("wordpiece", 64)
    tokenizer.eos_token = "[SEP]"
    ids = {"vocab_size": len(tokenizer), "pad_token_id": 0, "eos_token_id": 3, "bos_token_id": 2}
    config = {
        "t5": lambda: transformers.T5Config(d_model=32, d_ff=32, d_kv=8, num_layers=2, decoder_start_token_id=0, **ids),
        "gpt2": lambda: transformers.GPT2Config(
            n_embd=32, n_layer=2, n_head=2, n_positions=64, initializer_range=0.3, **ids
        ),
        "llama": lambda: transformers.LlamaConfig(initializer_range=0.3, **SIZES, **ids),
        "mamba": lambda: transformers.MambaConfig(hidden_size=32, num_hidden_layers=1, **ids),
    }[family]()
    auto = transformers.AutoModelForSeq2SeqLM if family == "t5" else transformers.AutoModelForCausalLM
    return auto.from_config(config).eval(), tokenizer


def plain_log_probability(model, tokenizer, prompt, label):
    ids = tokenizer(prompt)["input_ids"]
    if model.config.is_encoder_decoder:
        reply = tokenizer(label)["input_ids"][:-1]
        return -model(torch.tensor([ids]), labels=torch.tensor([reply])).loss * len(reply)
    reply = tokenizer(label, add_special_tokens=False)["input_ids"]
    return -model(torch.tensor([ids + reply]), labels=torch.tensor([[-100] * len(ids) + reply])).loss * len(reply)


@pytest.mark.parametrize("family", ["t5", "gpt2", "llama", "mamba"])
def test_scores_are_the_labels_probabilities_in_a_plain_pass(family):
    pair = generator(family)
    victim = load_victim(pair, prompt=TEMPLATE, labels=LABELS)
    with torch.no_grad():
        rows = [[plain_log_probability(*pair, TEMPLATE.format(text=text), one) for one in LABELS] for text in TEXTS]
    assert torch.allclose(victim(TEXTS).log().float(), torch.tensor(rows).log_softmax(1), atol=1e-3)
    assert victim.meter.passes == len(TEXTS)


@pytest.mark.parametrize("family", ["gpt2", "mamba"])
def test_the_fluency_helper_scores_what_follows_a_shared_start_as_a_plain_pass_does(family, tmp_path):
    model, tokenizer = generator(family)
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    fluency, sentences = FluencyModel(str(tmp_path)), ["a slow and very warm film", "a slow and very cold plot"]
    rows = [torch.tensor([[3, *tokenizer(one, add_special_tokens=False)["input_ids"]]]) for one in sentences]
    with torch.no_grad():
        first, second = (-float(model(ids, labels=ids).loss) * (ids.shape[1] - 1) for ids in rows)
    chances = fluency.log_chances(sentences)
    assert chances[0] - chances[1] == pytest.approx(first - second, abs=1e-3)


def test_a_label_that_begins_another_does_not_take_its_probability():
    pair = generator("llama")
    with torch.no_grad():
        short, long = (plain_log_probability(*pair, "dull", one).exp() for one in ("good", "good film"))
    scores = load_victim(pair, prompt="{text}", labels=["good", "good film"])(["dull"])[0]
    assert float(scores[1]) == pytest.approx(float(long / short), rel=1e-3)


@pytest.mark.parametrize("family", ["t5", "gpt2", "llama"])
def test_a_reader_writes_in_a_batch_what_it_writes_alone(family):
    reader = load_victim(generator(family), prompt="{context} {question}", max_new_tokens=4)
    pairs = [("who ?", f"a slow and very long film , a warm film , {text}") for text in TEXTS]
    assert [one.answer for one in reader(pairs)] == [reader([pair])[0].answer for pair in pairs]
    assert reader.score == "contains"


def test_a_chat_template_is_used():
    model, tokenizer = generator("llama")
    tokenizer.chat_template = CHAT
    victim = load_victim((model, tokenizer), prompt="{text}", system_prompt="a", labels=LABELS)
    expected = tokenizer("system : a [SEP] user : dull [SEP] reply :", add_special_tokens=False)["input_ids"]
    assert victim.cache_keys(["dull"]) == [tuple(expected)]


def test_a_prompt_is_never_cut():
    with pytest.raises(ProbeError, match="the model reads 64"):
        load_victim(generator("gpt2"), prompt=TEMPLATE, labels=LABELS)(["film " * 70])


def test_a_folder_from_the_command_and_a_changed_prompt(check, tiny_folder, summary, tmp_path):
    for part in generator("gpt2"):
        part.save_pretrained(folder := tmp_path / "writer")
    options = ("--threat", "noise", "--labels", "bad,good", "--prompt")
    assert "a --prompt" in check(folder).err
    assert "is a BertForSequenceClassification" in check(tiny_folder(), *options, TEMPLATE).err
    assert check(folder, *options, TEMPLATE).status == 0
    assert summary()["examples"] == 10
    assert "What has changed: the model" in check(folder, *options, "{text}").err


@pytest.mark.slow
def test_flan_t5_as_a_classifier_and_a_reader():
    name, labels = "google/flan-t5-small", ["negative", "positive"]
    victim = load_victim(name, prompt="Review: {text}\nIs it positive or negative?", labels=labels)
    assert victim(["I loved this wonderful film.", "A dull, awful mess."]).argmax(1).tolist() == [1, 0]
    rows = [{"question": "Where did Ada move?", "passages": ["Cats purr.", "Ada moved to Paris."], "answer": "Paris"}]
    run = textattack_probe.check(name, rows, prompt="{context}\n\nQuestion: {question}", threats="distractor")
    assert (run.summary.clean.value, run.summary.threats["distractor"].coverage.value) == (1, 1)
