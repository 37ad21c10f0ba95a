"""The paper's matcher: words as spaced characters in a sentence encoder, and the nearest by cosine."""

import hashlib
import json
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Self

import torch
from safetensors.torch import load_file, save_file

from textattack_probe.defenses.explicit.vocabulary import is_known, targets_of
from textattack_probe.models.helpers import load_encoder
from textattack_probe.models.kernels import FastLinear
from textattack_probe.runtime.restore.lexicon import Lexicon
from textattack_probe.utils.validation import check_share

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_ONE_AT_A_TIME = Lock()  # A call changes the settings of the encoder's tokenizer.


def spaced(word: str) -> str:
    return " ".join(word)


class SiameseMatcher:
    """Holds an embedding of every real word of a vocabulary."""

    def __init__(
        self, encoder: "SentenceTransformer", words: list[str], vectors: torch.Tensor, min_similarity: float
    ) -> None:
        self.encoder, self.words, self.vectors, self.min_similarity = encoder, words, vectors, min_similarity

    @classmethod
    def of(cls, name: str, lexicon: Lexicon, min_similarity: float) -> Self:
        check_share("min_similarity", min_similarity)
        encoder, words = load_encoder(str(name)), real_words(lexicon)
        return cls(encoder, words, _embed(encoder, words, progress=True), min_similarity)

    def nearest(self, word: str) -> str | None:
        similarity, place = (self.vectors @ _embed(self.encoder, [word])[0]).max(0)
        return self.words[int(place)] if similarity >= self.min_similarity else None

    def settings(self) -> dict[str, object]:
        return {"min_similarity": self.min_similarity, "digest": hashlib.sha256(self.vectors.numpy().data).hexdigest()}

    def save(self, folder: Path) -> None:
        self.encoder.save(str(folder), create_model_card=False)
        (folder / "words.json").write_text(json.dumps(self.words), encoding="utf-8")
        save_file({"vectors": self.vectors}, folder / "words.safetensors")

    @classmethod
    def load(cls, folder: Path, min_similarity: float) -> Self:
        words = json.loads((folder / "words.json").read_bytes())
        return cls(load_encoder(str(folder)), words, load_file(folder / "words.safetensors")["vectors"], min_similarity)


def real_words(lexicon: Lexicon) -> list[str]:
    """The targets that are real words. No frequency outweighs the list's rare misspellings here, so they stay out."""
    return [word for word in targets_of(lexicon) if is_known(word, lexicon)]


def _embed(encoder: "SentenceTransformer", words: list[str], *, progress: bool = False) -> torch.Tensor:
    options = {"batch_size": 256, "normalize_embeddings": True, "show_progress_bar": progress}
    with _ONE_AT_A_TIME, FastLinear():
        return torch.from_numpy(encoder.encode(list(map(spaced, words)), **options)).float()
