"""Trains a small character encoder to put a word's typos beside it."""

import math
import random
from collections import Counter
from pathlib import Path

import transformers

from textattack_probe.defenses.explicit.siamese import real_words, spaced
from textattack_probe.defenses.training.trainer import on_one_card, run_trainer, trainer_options
from textattack_probe.language.profiles import get_language
from textattack_probe.models import runtime
from textattack_probe.runtime.restore.lexicon import Lexicon
from textattack_probe.transformations import Typos

STEPS = 1200
_BATCH = 128
_LONGEST = 40
_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def train_encoder(lexicon: Lexicon, work: Path, seed: int, steps: int = STEPS) -> Path:
    """Train in `work`, going on from what is there, and return the finished encoder's folder."""
    from datasets import Dataset
    from sentence_transformers import (
        SentenceTransformer,
        SentenceTransformerTrainer,
        SentenceTransformerTrainingArguments,
    )
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    words = [word for word in real_words(lexicon) if 3 < len(word) < _LONGEST - 2]
    _save_untrained(words, work / "untrained", seed)
    encoder = SentenceTransformer(str(work / "untrained"), device=str(runtime.device()))
    pairs = _pairs(words, lexicon.language.code, seed, steps * _BATCH)
    options = trainer_options(work / "checkpoints", seed, math.ceil(len(pairs) / _BATCH))
    options |= {"learning_rate": 2e-3, "num_train_epochs": 1}
    trainer = SentenceTransformerTrainer(
        model=encoder,
        args=on_one_card(SentenceTransformerTrainingArguments(per_device_train_batch_size=_BATCH, **options)),
        train_dataset=Dataset.from_list(pairs),
        loss=MultipleNegativesRankingLoss(encoder, scale=10.0),
    )
    run_trainer(trainer)
    encoder.save(str(work / "encoder"), create_model_card=False)
    return work / "encoder"


def _save_untrained(words: list[str], folder: Path, seed: int) -> None:
    letters = sorted(letter for letter, _ in Counter("".join(words)).most_common(200))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join([*_SPECIAL, *letters]), encoding="utf-8")
    tokenizer = transformers.BertTokenizerFast(
        str(folder / "vocab.txt"), strip_accents=False, model_max_length=_LONGEST
    )
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=128,
        num_hidden_layers=1,
        num_attention_heads=4,
        intermediate_size=256,
        max_position_embeddings=_LONGEST,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
    )
    transformers.set_seed(seed)
    for part in (tokenizer, transformers.BertModel(config)):
        part.save_pretrained(folder)


def _pairs(words: list[str], language: str, seed: int, count: int) -> list[dict[str, str]]:
    """Typos with their words. Some are at the ends of the word, where writers slip though `Typos` does not."""
    generator, pairs = random.Random(seed), []
    typos = Typos(keyboard=get_language(language).keyboard, max_candidates=4, seed=seed)
    for word in generator.sample(words, min(len(words), count // 4 + 1)):
        pairs += [(typo, word) for typo in typos._get_replacement_words(word)]
        pairs += [(typo[1:-1], word) for typo in typos._get_replacement_words(f"x{word}x")[:2]]
    generator.shuffle(pairs)
    return [{"typo": spaced(typo), "word": spaced(word)} for typo, word in pairs[:count]]
