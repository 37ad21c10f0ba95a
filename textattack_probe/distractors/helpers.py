"""What distractors are written with: the models, and the statement that is being changed."""

import random
from dataclasses import dataclass

from textattack_probe.distractors.neighbours import Neighbours
from textattack_probe.distractors.tokens import Tokens
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.models.entities import EntityTagger
from textattack_probe.models.fluency import FluencyModel
from textattack_probe.models.word_vectors import WordVectors

LANGUAGE_MODEL = "distilbert/distilgpt2"
ENTITY_MODEL = "dslim/bert-base-NER"


class Helpers:
    def __init__(self, language_model: str | None, entity_model: str | None, entailment_model: str | None) -> None:
        self.fluency = FluencyModel(language_model or LANGUAGE_MODEL)
        self.vectors = WordVectors(language_model or LANGUAGE_MODEL)
        self.entities = EntityTagger(entity_model or ENTITY_MODEL)
        self.entailment_model = ENGLISH.helper(entailment_model or ENGLISH.entailment_model, "entailment model")


@dataclass
class Draft:
    """A statement whose names or words are to change."""

    question: str
    words: Tokens
    essential: Tokens  # the words that come from the question's main clause
    context: str
    helpers: Helpers
    neighbours: Neighbours
    generator: random.Random
