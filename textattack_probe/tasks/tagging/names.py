"""`names`: the same text about people, places and companies from other countries."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.runs.plan import ThreatRecord
from textattack_probe.tasks.tagging.advice import ADVICE
from textattack_probe.tasks.tagging.entities import Entities, Entity
from textattack_probe.tasks.tagging.goal import entities_of
from textattack_probe.tasks.tagging.type_names import LOCATION, ORGANISATION, PERSON, broad_type, type_key
from textattack_probe.text.attacked import apply_edit, columns_of
from textattack_probe.text.protection import Protection
from textattack_probe.text.spans import Columns, Edit
from textattack_probe.threats.base import SampledThreat
from textattack_probe.utils.digests import digest
from textattack_probe.utils.seeding import seeded
from textattack_probe.victims.base import Victim

# Each country's locale in Faker. It has names in Latin letters for these, and more than a few towns.
COUNTRIES = {
    "Brazil": "pt_BR",
    "China": "zh_CN",
    "France": "fr_FR",
    "Germany": "de_DE",
    "India": "en_IN",
    "Indonesia": "id_ID",
    "Japan": "ja_JP",
    "Mexico": "es_MX",
    "Nigeria": "yo_NG",
    "Poland": "pl_PL",
    "Turkey": "tr_TR",
    "United States": "en_US",
}
_KINDS = {country: f"Names from {country.replace('United', 'the United')}" for country in COUNTRIES}
_DRAWS, _TRIES, _VERSION_DIGITS = 200, 20, 8
_COMPANY_ENDINGS = ("Ltd", "Group", "Holdings", "Inc")
_FAMILY_NAMES = ("lastname", "surname")


@dataclass(frozen=True, slots=True)
class _Lists:
    given: Sequence[str]
    family: Sequence[str]
    towns: Sequence[str]


@cache
def _lists(country: str) -> _Lists:
    from faker import Faker  # Every check asks the tasks for their threats, and few need this.
    from faker.providers.geo import Provider

    locale = COUNTRIES[country]
    maker = Faker(locale)
    maker.seed_instance(0)
    is_romanised = hasattr(maker, "first_romanized_name")
    givers = [maker.first_romanized_name] if is_romanised else [maker.first_name_female, maker.first_name_male]
    family = maker.last_romanized_name if is_romanised else maker.last_name
    # A locale's own cities are mostly invented, and these are real.
    towns = [place[2] for place in Provider.land_coords if place[3] == locale[-2:]]
    return _Lists([give() for _ in range(_DRAWS) for give in givers], [family() for _ in range(_DRAWS)], towns)


def _another(entity: Entity, old: str, country: str, generator: random.Random) -> str:
    """Return another entity of the type, in the old one's letter case. One of a type without a list stays."""
    lists, kind = _lists(country), broad_type(entity.label)
    given, family = generator.choice(lists.given), generator.choice(lists.family)
    if kind == PERSON:
        new = family if type_key(entity.label) in _FAMILY_NAMES else f"{given} {family}" if " " in old else given
    elif kind == LOCATION and type_key(entity.label) != "country":
        new = generator.choice(lists.towns)
    elif kind == ORGANISATION:
        new = f"{family} {generator.choice(_COMPANY_ENDINGS)}"
    else:
        return old
    # A short entity in capitals is an abbreviation, and says nothing about how the text is written.
    return new.lower() if old.islower() else new.upper() if old.isupper() and kind == PERSON else new


def with_names_from(country: str, gold: Entities, seed: int, protection: Protection) -> str | None:
    """Return the text with its entities swapped, or None if none that counts can be."""
    generator, text = seeded(seed, gold.text, country), gold.text
    olds = [entity.read(text) for entity in gold.spans]
    fixed = protection.spans(text)
    for _ in range(_TRIES):
        chosen: dict[tuple[str, str], str] = {}  # An entity that is named twice is still one.
        news = [
            chosen.setdefault((old, entity.label), _another(entity, old, country, generator))
            if _is_free(entity, gold, fixed)
            else old
            for entity, old in zip(gold.spans, olds, strict=True)
        ]
        swapped = text
        for entity, old, new in reversed(list(zip(gold.spans, olds, news, strict=True))):
            swapped = swapped if new == old else swapped[: entity.start] + new + swapped[entity.end :]
        # Grading finds the entities from the two texts alone, so a swap that it would misplace is drawn again.
        is_followed = [entity.read(swapped) for entity in gold.moved(swapped)] == news
        if is_followed and any(news[number] != olds[number] for number in gold.counted):
            return swapped
    return None


def _is_free(entity: Entity, gold: Entities, fixed: Iterable[tuple[int, int]]) -> bool:
    """Whether it is neither protected text, nor inside or around another entity."""
    others = ((other.start, other.end) for other in gold.spans if other != entity)
    return not any(entity.overlaps(*span) for span in (*fixed, *others))


def _between(text: str, entities: Sequence[Entity]) -> list[str]:
    starts, ends = [entity.start for entity in entities], [entity.end for entity in entities]
    return [text[end:start] for end, start in zip([0, *ends], [*starts, len(text)], strict=True)]


class SwapNames(Transformation):
    """One text for each country, in which the people, places and companies are from there."""

    def __init__(self, countries: Sequence[str], seed: int, keep: str | Sequence[str]) -> None:
        self.countries, self.seed, self._protection = list(countries), seed, Protection(keep)

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        ((column, text),) = columns_of(current_text).items()
        gold = entities_of(current_text)
        swapped = (with_names_from(country, gold, self.seed, self._protection) for country in self.countries)
        return [apply_edit(current_text, Edit(column, 0, len(text), new)) for new in swapped if new]

    def extra_repr_keys(self) -> list[str]:
        return ["countries"]


class NamesThreat(SampledThreat):
    """People, places and companies give way to others, from one country at a time. The score is the countries' mean."""

    family, version = "names", 1
    needs_language = False
    most_copies = len(COUNTRIES)
    gloss = "people, places and companies from other countries"
    kinds = _KINDS

    @property
    def description(self) -> str:
        return "A change of names"

    def record(self, victim: Victim) -> ThreatRecord:
        """Another release of Faker may have other names, and so give other scores."""
        lists = digest(repr(_lists(country)) for country in COUNTRIES)[:_VERSION_DIGITS]
        return replace(super().record(victim), version=f"{self.version}-{lists}", blames_words=False, advice=ADVICE)

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        """Only the entities may change."""
        gold, (new,) = Entities.parse(truth), perturbed.values()
        return _between(gold.text, gold.spans) == _between(new, gold.moved(new))

    def variants(self, original: Columns, typed: Sequence[str], truth: object = None) -> list[Columns]:
        return [copy for copy in self.one_of_each_kind(original, typed, truth).values() if copy != original]

    def one_of_each_kind(self, original: Columns, typed: Sequence[str], truth: object = None) -> dict[str, Columns]:
        gold = Entities.parse(truth)
        swapped = {country: with_names_from(country, gold, self.seed, self.protection) for country in COUNTRIES}
        if not any(swapped.values()):
            return dict.fromkeys(COUNTRIES, original)
        return {country: {typed[0]: text} for country, text in swapped.items() if text}
