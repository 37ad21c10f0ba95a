"""`defend explicit`."""

from pathlib import Path

from textattack_probe.defenses.base import Defense, Wrapper
from textattack_probe.defenses.explicit.siamese import SiameseMatcher
from textattack_probe.defenses.explicit.siamese_training import train_encoder
from textattack_probe.defenses.explicit.vocabulary import CORRECTED
from textattack_probe.defenses.explicit.wrapper import ExplicitDefense
from textattack_probe.defenses.kind import DefenseKind, Materials
from textattack_probe.defenses.word_counts import count_words
from textattack_probe.errors import ProbeError
from textattack_probe.models.helpers import load_encoder
from textattack_probe.options import DefendOptions
from textattack_probe.runs.formats import Fields
from textattack_probe.runtime.restore.lexicon import Lexicon
from textattack_probe.utils.validation import check_choice
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier


class Explicit(DefenseKind):
    name = "explicit"
    gloss = "replaces unknown words with known ones"
    options = ("context", "siamese", "encoder")
    exclusive = ("siamese", "encoder")
    wrapper = ExplicitDefense

    def check(self, victim: Victim, options: DefendOptions) -> None:
        if not isinstance(victim, Classifier):
            raise ProbeError("explicit defends a classifier. For a question-answering model, use rerank or augment.")
        if options.context and victim.multi_label:
            raise ProbeError("--context abstains, which a multi-label model cannot. Leave it out.")
        check_choice("language for this corrector", options.language, CORRECTED)
        if options.encoder:
            load_encoder(options.encoder)

    def build(self, victim: Victim, options: DefendOptions, materials: Materials) -> Victim:
        counts = count_words((row.texts for row in materials.examples), options.language)
        lexicon, encoder = Lexicon(options.language, *counts), options.encoder
        if options.siamese:
            encoder = str(train_encoder(lexicon, materials.schedule.work, materials.schedule.seed))
        return ExplicitDefense(victim, lexicon, context=options.context, encoder=encoder)

    def save(self, layer: Wrapper, files: Path) -> Fields:
        if isinstance(layer, ExplicitDefense) and layer.corrector.siamese:
            layer.corrector.siamese.save(files)
        return layer.settings()

    def load(self, inner: Victim, entry: Fields, files: Path) -> Defense:
        lexicon = Lexicon(entry["language"], entry["counts"], entry["pairs"])
        siamese = SiameseMatcher.load(files, entry["siamese"]["min_similarity"]) if entry["siamese"] else None
        return ExplicitDefense(inner, lexicon, context=entry["context"], encoder=siamese)
