import json
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass

import pytest
import torch
import transformers
from hypothesis import settings
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from textattack_probe import load_dataset
from textattack_probe.cli import main

# By default Ray's workers give way to every other process, and starve beside a second test process.
os.environ.setdefault("RAY_worker_niceness", "0")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
SPECIAL = {
    "pad_token": "[PAD]",
    "unk_token": "[UNK]",
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "mask_token": "[MASK]",
}


def commonest_pieces(words, first, later):
    """Single characters, words and pairs of letters. `first` marks a word's start, and `later` any other piece."""
    characters = [mark + character for character in sorted(set("".join(words))) for mark in (first, later)]
    pairs = Counter(later + word[at : at + 2] for word in words for at in range(1, len(word) - 1))
    whole = [first + word for word, _ in Counter(words).most_common(450)]
    return list(dict.fromkeys([*characters, *whole, *(pair for pair, _ in pairs.most_common(150))]))


def tiny_tokenizer(kind, window):
    """The WordPiece and Unigram trainers give another vocabulary each time and take no seed, so those are counted."""
    texts, special = [e.texts[0] for e in load_dataset("sample-reviews").examples], list(SPECIAL.values())
    if kind == "wordpiece":
        words = re.findall(r"\w+|\S", " ".join(texts).lower())
        pieces = [*special, *commonest_pieces(words, "", "##")]
        tokenizer = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="[UNK]"))
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    elif kind == "sentencepiece":
        pieces = [*special, "▁", *commonest_pieces(" ".join(texts).split(), "▁", "")]
        tokenizer = Tokenizer(models.Unigram([(piece, -1 - n / 1000) for n, piece in enumerate(pieces)], unk_id=1))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    else:
        tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
        trainer = trainers.BpeTrainer(vocab_size=700, special_tokens=special, show_progress=False)
        tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    names = ["input_ids", "attention_mask"]
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, model_max_length=window, model_input_names=names, **SPECIAL
    )


def tiny_model(kind="wordpiece", head="ForSequenceClassification", labels=("negative", "positive"), window=64):
    """A small random network. Its biases are not zero, so it does not pass for untrained."""
    torch.manual_seed(0)
    tokenizer = tiny_tokenizer(kind, window)
    family = {"wordpiece": "Bert", "bpe": "Roberta", "sentencepiece": "DebertaV2"}[kind]
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(tokenizer),
        max_position_embeddings=window + 1,
        pad_token_id=0,
        id2label=dict(enumerate(labels)),
        initializer_range=0.3,
        **SIZES,
    )
    model = getattr(transformers, family + head)(config).eval()
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(parameter, std=0.01)
    return model, tokenizer


@pytest.fixture(autouse=True)
def _seeded():
    """No test depends on what the earlier ones drew from the global generators."""
    transformers.set_seed(0)


@pytest.fixture(scope="session")
def tiny():
    return tiny_model


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    def save(**options):
        folder = tmp_path_factory.mktemp("model")
        for part in tiny_model(**options):
            part.save_pretrained(folder)
        return str(folder)

    return save


@pytest.fixture
def notices(monkeypatch):
    """The warnings that go to TextAttack's log."""
    monkeypatch.setattr("textattack.shared.logger.warning", (said := []).append)
    return said


@dataclass
class Finished:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `textattack-probe` in this process, which spares the ten seconds of imports."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["textattack-probe", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return Finished(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def stock(capsys, monkeypatch):
    """Runs the stock `textattack` command in this process."""
    from textattack.commands.textattack_cli import main as textattack_main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["textattack", *map(str, arguments)])
        capsys.readouterr()
        try:
            textattack_main()
        except SystemExit as stopped:
            return Finished(stopped.code, *capsys.readouterr())
        return Finished(0, *capsys.readouterr())

    return run


@pytest.fixture
def reviews(tmp_path):
    """For `toys.keywords`: five positive rows that it gets right, four negative ones, and one that it gets wrong."""
    rows = [
        ("great film row one", 1), ("awful film row two", 0), ("lovely film row three", 1), ("boring film row four", 0),
        ("wonderful film row five", 1), ("dreadful film row six", 0), ("superb film row seven", 1),
        ("bad film row eight", 0), ("great and lovely film row nine", 1), ("plain film row ten", 1),
    ]  # fmt: skip
    path = tmp_path / "reviews.csv"
    path.write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in rows))
    return path


@pytest.fixture
def audit(cli, reviews, tmp_path):
    """`audit` of a toy by its name, with `probe-char` unless an attack is named."""

    def run(model, *options, out="run", data=reviews):
        model = f"tests.toys:{model}" if model.isidentifier() else model
        attack = [] if "--attack" in options else ["--attack", "probe-char"]
        return cli("audit", model, data, "--out", tmp_path / out, *attack, *options)

    return run


@pytest.fixture
def check(cli, reviews, tmp_path):
    """`check` of a toy by its name, under `typos:1` unless a threat or a baseline is named."""

    def run(model, *options, out="run", data=reviews):
        model = f"tests.toys:{model}" if str(model).isidentifier() else model
        threat = [] if {"--threat", "--baseline"} & set(options) else ["--threat", "typos:1"]
        return cli("check", model, data, "--out", tmp_path / out, *threat, *options)

    return run


@pytest.fixture
def summary(tmp_path):
    return lambda out="run": json.loads((tmp_path / out / "summary.json").read_text())


@pytest.fixture
def stored():
    """A run's results in a fixed order, without their timings."""

    def read(folder):
        rows = [json.loads(line) | {"seconds": 0} for line in (folder / "results.jsonl").read_text().splitlines()]
        return sorted(rows, key=lambda row: (row["id"], row.get("threat"), row["attack"]))

    return read
