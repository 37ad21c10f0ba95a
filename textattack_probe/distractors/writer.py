"""The three steps together. A language model does the job of the paper's fourth, the repair of the grammar."""

import random
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import cycle, product

from textattack_probe.distractors.alterations import Alteration, Alterer
from textattack_probe.distractors.answer_types import answer_type
from textattack_probe.distractors.choices import either_or
from textattack_probe.distractors.english import require_english
from textattack_probe.distractors.fake_answers import POOLS, FakeAnswer
from textattack_probe.distractors.fiction import as_fiction
from textattack_probe.distractors.fit import fits
from textattack_probe.distractors.frames import frames
from textattack_probe.distractors.gaps import Frame, Role
from textattack_probe.distractors.helpers import Helpers
from textattack_probe.distractors.neighbours import Neighbours
from textattack_probe.distractors.proposals import Proposer
from textattack_probe.distractors.question import LONGEST_QUESTION, Asked, parse_question
from textattack_probe.distractors.repairs import repaired
from textattack_probe.distractors.statements import statements
from textattack_probe.distractors.tokens import Token, Tokens, read_tokens, render
from textattack_probe.distractors.validity import differs_from
from textattack_probe.language.morphology import conjugate, lemmas
from textattack_probe.language.profanity import adds_profanity
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import sentences
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_choice, check_count

_AROUND_ANSWER = 50
_FAKES_WEIGHED = 10
_NEARNESS = 20.0  # nats for a cosine of 1 with the true answer


@dataclass(frozen=True, slots=True)
class _Statement:
    """One wording of one parse, open for its answer."""

    asked: Asked
    frame: Frame
    wording: int

    def tokens(self, fake: FakeAnswer) -> Tokens:
        wordings = statements(self.asked, self.frame, fake)
        return wordings[min(self.wording, len(wordings) - 1)]


class DistractorWriter:
    """Writes sentences that answer a changed question with a fake answer."""

    _fakes_within = 1.0  # nats by which a usable fake answer may fit worse than the best

    def __init__(
        self,
        pool: str,
        count: int,
        language_model: str | None = None,
        entity_model: str | None = None,
        seed: int = 0,
        entailment_model: str | None = None,
        *,
        fiction: bool = False,
    ) -> None:
        check_choice("fake_answers", pool, POOLS)
        check_count("max_candidates", count)
        self.pool, self.count, self.seed, self.fiction = pool, count, seed, fiction
        self._helpers = Helpers(language_model, entity_model, entailment_model)

    def distractors(self, question: str, context: str, gold: Answers) -> list[str]:
        """Up to `count` sentences, or none if the rules cannot change the question or turn it into a statement.

        With `fiction`, up to three more follow them, which leave the question as it is.
        """
        require_english(question, context)
        if len(question) > LONGEST_QUESTION:
            return []
        generator, plain = seeded(self.seed, self.pool, question, context), repaired(question)
        if not (answered := self._answered(plain, context, gold, generator)):
            return []
        statement, fakes = answered
        alterer = self._alterer(plain, statement, fakes[0], context, generator)

        def usable(texts: Iterable[str]) -> list[str]:
            return [text for text in texts if not gold.occur_in(text) and not adds_profanity(question, text, "en")]

        for changes in (alterer.alterations, alterer.unrelated):
            written = _paired(statement, changes(self.count), fakes)
            if altered := usable(text for text in written if differs_from(question, text))[: self.count]:
                break
        if not self.fiction:
            return altered
        lies = cycle(render(statement.tokens(fake)) for fake in fakes)
        return altered + usable(as_fiction(lies, f"{question} {context}"))

    def _neighbours(self, sentence: str) -> Neighbours:
        """Return the source of near words for those of a sentence. As in the paper, the sentence plays no part."""
        return Neighbours(self._helpers.vectors)

    def _alterer(
        self, question: str, statement: _Statement, fake: FakeAnswer, context: str, generator: random.Random
    ) -> Alterer:
        kind = {token.start for token in statement.asked.kind if token.text.islower() and token.tag != "CRD"}
        words = tuple(replace(token, start=-1) if token.start in kind else token for token in statement.tokens(fake))
        aside = {-1, *(token.start for token in (*statement.frame.lead, *statement.asked.noun))}
        essential = tuple(token for token in words if token.start not in aside)
        return Alterer(question, words, essential, context, self._helpers, self._neighbours(question), generator)

    def _answered(
        self, question: str, context: str, gold: Answers, generator: random.Random
    ) -> tuple[_Statement, list[FakeAnswer]] | None:
        tokens = read_tokens(question, context)
        if choice := either_or(tokens, gold):
            return _Statement(Asked("what"), choice[0], 0), [choice[1]]
        if not (parsed := parse_question(tokens)) or not (parses := frames(parsed)):
            return None
        asked, entity = parsed.asked, cache(partial(self._entity_kind, context, gold))
        kind = answer_type(asked, gold, entity)
        if parses[0].role is Role.ACTION and not asked.noun and not asked.word.startswith("how"):
            kind = "verb"
        neighbours = self._neighbours(_sentence_with(gold, context))
        proposer = Proposer(question, asked, context, gold, entity, neighbours, generator)
        if not (fakes := proposer.answers(kind, self.pool)):
            return None
        statement = self._most_fluent(asked, parses, fakes[0])
        return statement, self._fitting(statement, fakes)

    def _most_fluent(self, asked: Asked, parses: list[Frame], fake: FakeAnswer) -> _Statement:
        """The wording that reads best. It is judged on the unchanged question, whose words make sense."""
        options = {
            render(tokens): _Statement(asked, frame, wording)
            for frame in parses
            for wording, tokens in enumerate(statements(asked, frame, fake))
        }
        scores = self._helpers.fluency.scores(list(options)) if len(options) > 1 else [0.0]
        return max(zip(scores, options.values(), strict=True), key=lambda pair: pair[0])[1]

    def _fitting(self, statement: _Statement, fakes: list[FakeAnswer]) -> list[FakeAnswer]:
        """The fake answers that fit the statement best. Names and figures all fit alike."""
        if fakes[0].nearness is None:
            return fakes[: max(self.count, _FAKES_WEIGHED)]
        fakes = fakes[:_FAKES_WEIGHED]
        filled = [render(statement.tokens(fake)) for fake in fakes]
        fit = fits(self._helpers.fluency, filled, [fake.text for fake in fakes])
        scores = {fake: own + _NEARNESS * (fake.nearness or 0) for fake, own in zip(fakes, fit, strict=True)}
        ranked = sorted(fakes, key=lambda fake: -scores[fake])
        return [fake for fake in ranked if scores[fake] >= scores[ranked[0]] - self._fakes_within]

    def _entity_kind(self, context: str, gold: Answers) -> str:
        if not gold:
            return "O"
        if (start := gold.starts[0]) < 0:
            context, start = str(gold), 0
        left = context[:start]
        if start > _AROUND_ANSWER:
            left = re.sub(r"^\S*", "", left[-_AROUND_ANSWER:])
        text = left + context[start : start + len(gold) + _AROUND_ANSWER]
        return self._helpers.entities.kinds(text, [(len(left), len(left) + len(gold))])[0]


def _sentence_with(gold: Answers, context: str) -> str:
    return next((sentence for sentence in sentences(context) if gold.occur_in(sentence)), context)


def _paired(statement: _Statement, changes: list[Alteration], fakes: list[FakeAnswer]) -> list[str]:
    """Each round pairs every change with another fake answer, so that the first few sentences differ in both."""
    turns = product(range(len(fakes)), enumerate(changes))
    pairs = ((change, fakes[(number + turn) % len(fakes)]) for turn, (number, change) in turns)
    return list(dict.fromkeys(render(_altered(statement.tokens(fake), change)) for change, fake in pairs))


def _fitted(new: str, old: Token) -> str:
    """A verb's opposite, in the number that the fake answer gave the verb."""
    verbs = lemmas(new).get("VERB") if old.tag in ("VVB", "VVZ") else None
    return conjugate(verbs[0], old.tag) if verbs else new


def _altered(tokens: Tokens, change: Alteration) -> Tokens:
    """A noun that the fake answer repeats changes there too: `the type of parade was a victory parade`."""
    nouns = {t.text: change[t.start] for t in tokens if t.start in change and t.is_noun and t.text.islower()}
    repeated = (replace(t, text=nouns.get(t.text, t.text)) if t.start < 0 else t for t in tokens)
    changed = (replace(t, text=_fitted(change[t.start], t), start=-1) if t.start in change else t for t in repeated)
    return tuple(token for token in changed if token.text)
