"""Taggers, which mark the names in a text. An entity is found only if spans of its type cover all of it."""

from collections import Counter
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from textattack_probe.tasks.base import Labels, Output, Share, Task
from textattack_probe.tasks.tagging.entities import Entities, as_dicts
from textattack_probe.tasks.tagging.type_names import names_of_type
from textattack_probe.text.causes import Cause
from textattack_probe.text.spans import Columns

TAGGING = "tagging"
ANY_TYPE, SPURIOUS, OTHER_WORDS = "Covered by any type", "Spurious spans", "Other words marked"


class Tagging(Task):
    """An output and a truth are both a text with its spans, so an answer to an edited text can be graded by itself."""

    name = model_task = TAGGING
    sample_data = "sample-entities"
    options = ("detect",)
    recipes = MappingProxyType(
        {"tagger-case": "TaggerCase", "tagger-typo": "TaggerTypo", "tagger-names": "TaggerNames"}
    )
    goal_functions = MappingProxyType({"missed-entity": "MissedEntity"})
    audit_preset = ("tagger-typo", "tagger-case", "tagger-names")
    standard_threats = ("noise", "typos:1", "names")
    headline_threat = "typos:1"

    partial_credit = True
    uncovered_keeps_score = True
    adds_text = False
    has_others = True
    has_defenses = False

    model_noun = "tagger"
    score_name = "Recall"
    score_gloss = "The share of the entities that it covers whole, with the right type."
    failure_verb, failure_object = "hide", "an entity in"
    example_noun = "text"
    group_noun = "set of types"
    groups_are_classes = False
    truth_columns = ("spans",)

    def predict(self, raw_output: Any) -> Output:
        return Entities.parse(raw_output.entities).as_dict()

    def weight(self, truth: object) -> float:
        return 1 if truth is None else len(Entities.parse(truth).spans)

    def at_stake(self, truth: object, clean_output: Output) -> object:
        return Entities.parse(truth).staked(Entities.parse(clean_output))

    def grade(self, output: Output, truth: object) -> tuple[float, float]:
        gold = Entities.parse(truth)
        recall = len(gold.found_in(Entities.parse(output))) / len(gold.spans) if gold.spans else 1.0
        return recall, float(recall == 1)

    def is_wrong(self, output: Output, truth: object, original: Columns, perturbed: Columns) -> bool:
        """A clean answer is wrong if it finds nothing, and any other if it loses an entity that the clean one found."""
        gold = Entities.parse(truth)
        found = gold.found_in(Entities.parse(output))
        return bool(gold.spans and not found) or len(found) < len(gold.at_stake or ())

    def figures(self, output: Output, truth: object) -> Mapping[str, Share]:
        gold, answer = Entities.parse(truth), Entities.parse(output)
        moved, found = gold.moved(answer.text), Counter(gold.spans[number].label for number in gold.found_in(answer))
        marked = gold.other_words_marked(answer)
        spurious = sum(not any(entity.overlaps(span.start, span.end) for entity in moved) for span in answer.spans)
        covered = Entities(gold.text, gold.spans).found_in(answer, any_type=True)
        sizes = Counter(entity.label for entity in gold.spans)
        return {
            SPURIOUS: Share(spurious, len(answer.spans)),
            # One span over the whole text is not spurious, and has full recall.
            OTHER_WORDS: Share(sum(marked), len(marked)),
            ANY_TYPE: Share(len(covered), len(moved)),
            **{f"Recall of {label}": Share(found[label], size) for label, size in sizes.items()},
        }

    def is_other(self, truth: object) -> bool:
        return truth is not None and not Entities.parse(truth).spans

    def raises_alarm(self, output: Output) -> bool:
        return bool(Entities.parse(output).spans)

    def truth_from(self, output: Output) -> object:
        return output

    def group(self, columns: Columns, truth: object, labels: Labels) -> str:
        return " + ".join(sorted({entity.label for entity in Entities.parse(truth).spans})) or "no entity"

    def typed_columns(self, columns: Columns) -> list[str]:
        return list(columns)

    def describe(self, output: Output | None, labels: Labels) -> str:
        return self.describe_truth(output, labels)

    def describe_truth(self, truth: object, labels: Labels) -> str:
        return str(Entities.parse(truth)) or "(no entity)"

    def truth_cells(self, truth: object, labels: Labels, original: Columns, perturbed: Columns) -> list[object]:
        return [as_dicts(span for span in Entities.parse(truth).moved(perturbed["text"]) if span.start < span.end)]

    def replay_truth(self, truth: object, clean_output: Output, original: Columns, perturbed: Columns) -> object:
        """Return for each of the two texts where the entities lie that the clean answer found."""
        gold = Entities.parse(truth).staked(Entities.parse(clean_output))
        return {
            text: [
                {"start": one.start, "end": one.end, "types": names_of_type(one.label)}
                for one in map(gold.moved(text).__getitem__, gold.counted)
            ]
            for text in (*original.values(), *perturbed.values())
        }

    def causes(
        self, original: Columns, perturbed: Columns, before: Output, after: Output, labels: Labels
    ) -> list[Cause]:
        old, new = Entities.parse(before), Entities.parse(after)
        if old.is_flooded_by(new):
            return [Cause("The tagger marks nearly the whole text")]
        moved, kept, covered = old.moved(new.text), old.found_in(new), old.found_in(new, any_type=True)
        causes = []
        for number, entity in enumerate(moved):
            if number in covered and number not in kept:
                causes.append(Cause("An entity of the type {} gets another type", (entity.label,)))
            elif number not in kept:
                is_touched = any(span.overlaps(entity.start, entity.end) for span in new.spans)
                how = "is only partly covered" if is_touched else "is not marked at all"
                causes.append(Cause(f"An entity of the type {{}} {how}", (entity.label,)))
        return list(dict.fromkeys(causes))

    def breaking_words(self, original: Columns, perturbed: Columns, output: Output) -> list[str]:
        return []


TASKS = (Tagging(),)
