"""The contract with every family: the scores of a plain forward pass, and a check that runs."""

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import textattack_probe
from tests.families import tiny_network
from textattack_probe import load_victim
from textattack_probe.attack_recipes import ProbeChar
from textattack_probe.victims import ExtractiveReader, TransformerClassifier

LETTERS = "abcdefghijklmnopqrstuvwxyz"
TEXTS = ["a warm funny film", "a warm funny films", "the plot drags on", "dull", "a warm </s> funny film", "so dull"]
QUESTION, CONTEXTS = "who left", ["ada left in may", "ada left in june", "in may it was tom who left the old farm"]

ENCODERS = ["bert", "distilbert", "roberta", "xlm-roberta", "albert", "electra", "deberta-v2", "mpnet", "modernbert"]
# Padding changes these ones' scores.
LEAKY = ["convbert", "funnel", "nystromformer"]
DECODERS = ["gpt2", "llama", "qwen2", "opt", "bloom"]
WITHOUT_PAD = ["gpt2/no pad", "llama/no pad"]
ENCODER_DECODERS = ["bart", "t5"]
LONG_CONTEXT = ["longformer", "big_bird"]
FAMILIES = [*ENCODERS, *LEAKY, *DECODERS, *WITHOUT_PAD, *ENCODER_DECODERS, *LONG_CONTEXT, "xlnet", "fnet"]
CHANGES = {"funnel": {"block_sizes": [1, 1]}, "big_bird": {"attention_type": "original_full"}}


def letter_tokenizer(name):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *LETTERS, *(f"##{letter}" for letter in LETTERS)]
    backend = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    single, pair = (
        ("$A </s> <s>", "$A </s> $B </s> <s>") if name == "xlnet" else ("<s> $A </s>", "<s> $A </s> </s> $B </s>")
    )
    backend.post_processor = processors.TemplateProcessing(single, pair, [("<s>", 0), ("</s>", 2)])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        model_input_names=["input_ids"] if name == "fnet" else ["input_ids", "attention_mask"],
        model_max_length=128,
        padding_side="left" if name == "xlnet" else "right",
        pad_token=None if "no pad" in name else "<pad>",
        **dict.fromkeys(["bos_token", "cls_token"], "<s>"),
        **dict.fromkeys(["eos_token", "sep_token"], "</s>"),
    )


def pair_of(name, head="classifier"):
    family, tokenizer = name.partition("/")[0], letter_tokenizer(name)
    return tiny_network(family, tokenizer, head, **CHANGES.get(family, {})), tokenizer


def plain(model, tokenizer, *texts):
    with torch.no_grad():
        return model(**tokenizer(*texts, return_tensors="pt"))


@pytest.mark.parametrize("name", FAMILIES)
def test_a_classifier_gives_the_scores_of_a_plain_forward_pass(name, tmp_path):
    model, tokenizer = pair_of(name)
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    # Version 5 opens some families' tokenizers with their own class, whichever one saved them.
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    expected = torch.cat([plain(model, tokenizer, text).logits for text in TEXTS]).double().softmax(1)
    victim = load_victim(tmp_path)
    assert torch.allclose(victim(TEXTS), expected, atol=1e-5)
    assert victim.meter.passes == len(TEXTS)
    result = ProbeChar.build(victim, preserve_meaning=False, max_candidates=2).attack(
        TEXTS[2], int(expected[2].argmax())
    )
    assert result.search.importance.ranking == ("attention-gradient" if victim.white_box else "leave-one-out")
    assert victim.white_box or name not in ENCODERS + DECODERS + WITHOUT_PAD


@pytest.mark.parametrize("name", FAMILIES)
def test_a_reader_gives_the_answers_of_the_pipeline(name):
    model, tokenizer = pair_of(name, "reader")
    victim = ExtractiveReader(model, tokenizer, no_answer=True)
    for context, prediction in zip(CONTEXTS, victim([(QUESTION, one) for one in CONTEXTS]), strict=True):
        texts = (context, QUESTION) if name == "xlnet" else (QUESTION, context)
        encoded, output = tokenizer(*texts, return_offsets_mapping=True), plain(model, tokenizer, *texts)
        starts, ends, null = output.start_logits[0], output.end_logits[0], encoded["input_ids"].index(0)
        inside = [at for at, side in enumerate(encoded.sequence_ids()) if side == texts.index(context)]
        offsets = encoded["offset_mapping"]
        spans = {(offsets[a][0], offsets[b][1]): starts[a] + ends[b] for a in inside for b in inside if 0 <= b - a < 30}
        spans[0, 0] = starts[null] + ends[null]
        expected = torch.tensor([spans[place] for place in prediction.places]).softmax(0)
        assert prediction.places[0] == max(spans, key=spans.get)
        assert [p for _, p in prediction.alternatives] == pytest.approx(expected.tolist(), abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILIES)
def test_the_standard_check_runs(name):
    texts = ["good film"], [{"question": "Who left the farm?", "context": "Ada left the farm."}]
    for head, data in zip(("classifier", "reader"), texts, strict=True):
        summary = textattack_probe.check(pair_of(name, head), data).summary
        assert (summary.errors, summary.complete, summary.threats[summary.headline].undecided) == (0, True, 0)


def test_a_model_that_our_fast_path_would_change_runs_plainly(tiny, notices):
    model, tokenizer = tiny()
    # It reads the mean of all tokens, whose last layer the fast path leaves unfinished.
    model.bert.pooler.register_forward_pre_hook(lambda _, args: args[0].mean(1, keepdim=True))
    expected = torch.cat([plain(model, tokenizer, text).logits for text in TEXTS]).double().softmax(1)
    assert torch.allclose(TransformerClassifier(model, tokenizer)(TEXTS), expected, atol=1e-6)
    assert notices == [
        "BertForSequenceClassification gives other scores on our fast path, so it runs plainly, a text at a time."
    ]


@pytest.mark.slow
def test_a_decoder_from_train_has_no_padding_token_and_works(cli, tmp_path):
    for part in pair_of("gpt2/no pad"):
        part.save_pretrained(tmp_path / "base")
    assert cli("train", tmp_path / "base", "sample-reviews", "--out", tmp_path / "model", "--epochs", 0.1).status == 0
    assert load_victim(tmp_path / "model")(["ab", "cd"]).shape == (2, 2)
