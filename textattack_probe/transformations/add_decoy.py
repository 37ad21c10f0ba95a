"""A fake answer and jumbled question words after the passage."""

from collections.abc import Iterable

from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.distractors.decoys import Decoys
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import get_language
from textattack_probe.text.attacked import append_to_passage, columns_of
from textattack_probe.text.passages import read_question
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_count

_AT_A_TIME = 8


class AddDecoy(Transformation):
    """Gives a few random decoys for a clean passage, and a few variations for one that has a decoy.

    Use it with the goal `LowerF1` and the constraint `NoRestatement`.

    Args:
        num_words: The most words to add.
        language: Its code, such as `en`. The fake answers are English words, names and numbers.
        seed: Decides, with the example, which are drawn.
    """

    deterministic = False  # Asked again, it draws others.

    def __init__(self, *, num_words: int = 10, language: str = "en", seed: int = 0) -> None:
        check_count("num_words", num_words)
        check_count("seed", seed, 0)
        self.num_words, self.language, self.seed = num_words, get_language(language).code, seed

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        original, decoy = getattr(current_text, "_probe_decoy", (current_text, None))
        decoys = self._decoys(original)
        texts = []
        for _ in range(_AT_A_TIME if decoys.fakes else 0):
            new = decoys.varied(decoy) if decoy else decoys.fresh()
            texts.append(append_to_passage(original, new.words))
            texts[-1]._probe_decoy = original, new
        return texts

    def _decoys(self, original: AttackedText) -> Decoys:
        """The example's source of decoys. It is kept on the example, so that no draw depends on an earlier example."""
        if "answers" not in original.attack_attrs:
            raise ProbeError("AddDecoy needs the gold answers, which it gets from the goal function LowerF1.")
        if not hasattr(original, "_probe_decoys"):
            question, context = read_question(columns_of(original))
            gold, generator = original.attack_attrs["answers"], seeded(self.seed, question, context)
            original._probe_decoys = Decoys(question, context, gold, self.num_words, self.language, generator)
        decoys: Decoys = original._probe_decoys
        return decoys

    def extra_repr_keys(self) -> list[str]:
        return ["num_words"]
