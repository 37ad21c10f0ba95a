"""The three steps together. A language model does the job of the paper's fourth, the repair of the grammar."""

import re
from dataclasses import replace
from itertools import product

from textattack_probe.distractors.alterations import Alteration, Alterer
from textattack_probe.distractors.answer_types import answer_type
from textattack_probe.distractors.english import require_english
from textattack_probe.distractors.fake_answers import POOLS, FakeAnswer, fake_answers
from textattack_probe.distractors.frames import frames
from textattack_probe.distractors.gaps import Frame, Role
from textattack_probe.distractors.question import LONGEST_QUESTION, Question, parse_question
from textattack_probe.distractors.statements import statements
from textattack_probe.distractors.tokens import Token, Tokens, read_tokens, render
from textattack_probe.distractors.validity import differs_from
from textattack_probe.language.morphology import conjugate, lemmas
from textattack_probe.models.entities import EntityTagger
from textattack_probe.models.fluency import FluencyModel
from textattack_probe.text.answers import Answers
from textattack_probe.utils.seeding import seeded
from textattack_probe.validation import check_choice, check_count

LANGUAGE_MODEL = "distilbert/distilgpt2"
ENTITY_MODEL = "dslim/bert-base-NER"
_AROUND_ANSWER = 50


class DistractorWriter:
    """Writes sentences that answer a changed question with a fake answer."""

    def __init__(
        self, pool: str, count: int, language_model: str | None = None, entity_model: str | None = None, seed: int = 0
    ) -> None:
        check_choice("fake_answers", pool, POOLS)
        check_count("max_candidates", count)
        self.pool, self.count, self.seed = pool, count, seed
        self._fluency = FluencyModel(language_model or LANGUAGE_MODEL)
        self._entities = EntityTagger(entity_model or ENTITY_MODEL)

    def distractors(self, question: str, context: str, gold: Answers) -> list[str]:
        """Up to `count` sentences, or none if the rules cannot change the question or turn it into a statement."""
        require_english(question, context)
        parsed = parse_question(read_tokens(question, context)) if len(question) <= LONGEST_QUESTION else None
        if not parsed or not (parses := frames(parsed)):
            return []
        generator = seeded(self.seed, question, context)
        kind = answer_type(parsed.asked, gold, lambda: self._entity_kind(context, gold))
        if parses[0].role is Role.ACTION and not parsed.asked.noun and not parsed.asked.word.startswith("how"):
            kind = "verb"
        if not (fakes := fake_answers(kind, gold, context, self.pool, generator)):
            return []
        frame, wording = self._most_fluent(parsed, parses, fakes[0])
        kept = tuple(t for t in statements(parsed.asked, frame, fakes[0])[wording] if t.start >= 0)
        lead = {token.start for token in parsed.before} if parsed.fronted else set()
        aside = lead | {token.start for token in parsed.asked.noun}
        essential = tuple(token for token in kept if token.start not in aside)
        alterer = Alterer(kept, essential, context, lambda spans: self._entities.kinds(question, spans), generator)
        changes = alterer.alterations(self.count)
        # Each round pairs every change with another fake answer, so that the first few candidates differ in both.
        pairs = (
            (changes[n], fakes[(n + turn) % len(fakes)]) for turn, n in product(range(len(fakes)), range(len(changes)))
        )
        written = (_sentence(parsed, frame, wording, change, fake) for change, fake in pairs)
        valid = (text for text in dict.fromkeys(written) if not gold.occur_in(text) and differs_from(question, text))
        return list(valid)[: self.count]

    def _most_fluent(self, question: Question, parses: list[Frame], fake: FakeAnswer) -> tuple[Frame, int]:
        """The parse and the wording to use. They are judged on the unchanged question, whose words make sense."""
        options = {
            render(tokens): (frame, wording)
            for frame in parses
            for wording, tokens in enumerate(statements(question.asked, frame, fake))
        }
        scores = self._fluency.scores(list(options)) if len(options) > 1 else [0.0]
        return max(zip(scores, options.values(), strict=True), key=lambda pair: pair[0])[1]

    def _entity_kind(self, context: str, gold: Answers) -> str:
        if (start := gold.starts[0]) < 0:
            context, start = str(gold), 0
        left = (
            re.sub(r"^\S*", "", context[start - _AROUND_ANSWER : start]) if start > _AROUND_ANSWER else context[:start]
        )
        text = left + context[start : start + len(gold) + _AROUND_ANSWER]
        return self._entities.kinds(text, [(len(left), len(left) + len(gold))])[0]


def _sentence(question: Question, frame: Frame, wording: int, change: Alteration, fake: FakeAnswer) -> str:
    wordings = statements(question.asked, frame, fake)
    return render(_altered(wordings[min(wording, len(wordings) - 1)], change))


def _fitted(new: str, old: Token) -> str:
    """A verb's opposite, in the number that the fake answer gave the verb."""
    verbs = lemmas(new).get("VERB") if old.tag in ("VVB", "VVZ") else None
    return conjugate(verbs[0], old.tag) if verbs else new


def _altered(tokens: Tokens, change: Alteration) -> Tokens:
    changed = (replace(t, text=_fitted(change[t.start], t), start=-1) if t.start in change else t for t in tokens)
    return tuple(token for token in changed if token.text)
