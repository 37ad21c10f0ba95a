"""Opens a tagger, and matches its types to the data's."""

import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from more_itertools import chunked

from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.engine.inference import ask_each
from textattack_probe.engine.sampling import draw_sample, without_copies
from textattack_probe.errors import ProbeError
from textattack_probe.options import SAMPLE_SIZE, CheckOptions, LoadOptions
from textattack_probe.runs.plan import Plan
from textattack_probe.task_victims import CleanAnswers, Matched, TaskVictims
from textattack_probe.tasks.tagging import OTHER_WORDS, TAGGING, Tagging
from textattack_probe.tasks.tagging.entities import Entities
from textattack_probe.tasks.tagging.taggers import HEAD, Tagger, as_tagger, has_tagging_head
from textattack_probe.tasks.tagging.type_names import is_same_type, type_key
from textattack_probe.utils.counting import listed
from textattack_probe.utils.streams import Stream
from textattack_probe.victims.base import Victim

_DETECT = "--detect"
_ROWS_TO_FIND_TYPES = 32
# Without labels, so many texts are looked at for each one that is wanted.
_TEXTS_FOR_ONE = 20
_RENAME = "If the model has another name for one, say so as in --labels"


class _Victims(TaskVictims):
    head, head_noun = HEAD, "tagger"
    takes_bare_texts = True

    def recognises(self, model: object) -> bool:
        return has_tagging_head(model) or any(base.__module__ == "spacy.language" for base in type(model).__mro__)

    def as_victim(self, model: object, options: LoadOptions) -> Victim:
        return as_tagger(model)

    def match(self, victim: Victim, rows: Rows, options: CheckOptions) -> Matched:
        if options.stop_early or options.stratify:
            raise ProbeError("--stop-early and --stratify count texts, and a tagger's recall counts entities.")
        detect = None if options.detect is None else str(options.detect)
        whole, rows = as_tagger(victim), replace(rows, task=TAGGING)
        if detect and whole.types is not None and not any(is_same_type(detect, own) for own in whole.types):
            raise ProbeError(f"--detect names {detect!r}, and the model's types are {listed(whole.types)}.")
        tagger = _keeping(whole, detect)
        rows = _with_types(rows, whole, detect, options) if rows.labelled else _with_spans(rows, tagger, options)
        return Matched(tagger, rows, {_DETECT: type_key(detect)} if detect else {})

    def as_planned(self, victim: Victim, plan: Plan, classes: Sequence[str] | None) -> Victim:
        return _keeping(as_tagger(victim), str(plan.settings.get(_DETECT, "")) or None)

    def doubt(self, victim: Victim, rows: Rows, answers: CleanAnswers, level: float) -> str | None:
        shares = [
            Tagging().figures(answer, example.truth if rows.labelled else Entities(example.texts[0], ()))[OTHER_WORDS]
            for example, answer in answers
        ]
        marked, words = sum(share.count for share in shares), sum(share.out_of for share in shares)
        # Without labels, the entities are among those words.
        if marked <= (0.5 if rows.labelled else 0.9) * words:
            return None
        return (
            f"The tagger marks nearly everything, or its spans are misread: they cover {marked / words:.0%} of the "
            "words that are no entity. Such a tagger has full recall on any text."
        )


VICTIMS = _Victims()


def _keeping(tagger: Tagger, detect: str | None) -> Tagger:
    tagger = copy.copy(tagger)
    tagger.detect = detect
    return tagger


def _with_types(rows: Rows, tagger: Tagger, detect: str | None, options: CheckOptions) -> Rows:
    """Keep the entities to detect. A type that the model lacks stays, since its entities are not found."""
    sizes = Counter(entity.label for example in rows.examples for entity in example.truth.spans)
    wanted = [label for label in sorted(sizes) if is_same_type(label, detect or label)]
    if not sizes:
        raise ProbeError(f"{rows.title} has no entity to find. To score the model's own spans, give --unlabelled.")
    if not wanted:
        raise ProbeError(
            f"--detect names {detect!r}, and the types of {rows.title} are {listed(sorted(sizes))}. "
            f"{_RENAME} {max(sizes, key=sizes.__getitem__)}={detect}."
        )
    known = _types_given(rows, tagger, options) if tagger.types is None else tagger.types
    strays = [label for label in sorted(sizes) if not any(is_same_type(label, own) for own in known)]
    if known and len(strays) == len(sizes):
        raise ProbeError(
            f"The types of {rows.title} are {listed(strays)}, and the model gives {listed(known)}. "
            f"{_RENAME} {strays[0]}={known[0]}."
        )
    notices = list(rows.notices)
    if known and (strays := [label for label in strays if label in wanted]):
        share = sum(sizes[label] for label in strays) / sum(sizes[label] for label in wanted)
        gives = "has no type" if tagger.types else "gave no span, on the rows that it was first asked, of a type"
        notices.append(
            f"The model {gives} that matches {listed(strays)}, which are {share:.0%} of the data's entities. They "
            f"count as missed, unless --detect leaves them out. {_RENAME} {strays[0]}=TYPE. It gives {listed(known)}."
        )

    def examples() -> Iterator[Example]:
        for one in rows.examples:
            yield replace(one, truth=Entities(one.texts[0], (own for own in one.truth.spans if own.label in wanted)))

    return replace(rows, examples=Stream(examples), notices=notices)


def _types_given(rows: Rows, tagger: Tagger, options: CheckOptions) -> list[str]:
    drawn = draw_sample((one for one in rows.examples if one.truth.spans), _ROWS_TO_FIND_TYPES, options.seed or 0)
    answers = ask_each(tagger, [rows.columns_of(example) for example in drawn], options.max_seconds)
    return sorted({span.label for answer in answers.values() for span in answer.entities.spans})


def _with_spans(rows: Rows, tagger: Tagger, options: CheckOptions) -> Rows:
    """Keep the unlabelled texts that have something to lose: a span, or no answer yet."""
    if options.baseline is not None:  # Its rows are tested, whatever this model finds in them.
        return rows
    size, kept = options.n or SAMPLE_SIZE, []
    drawn = draw_sample(without_copies(rows.examples), _TEXTS_FOR_ONE * size, options.seed or 0)
    for batch in chunked(drawn, size):
        answers = ask_each(tagger, [rows.columns_of(example) for example in batch], options.max_seconds)
        kept += [one for place, one in enumerate(batch) if place not in answers or answers[place].entities.spans]
        if len(kept) >= size:
            break
    if not kept:
        raise ProbeError(f"The tagger marks nothing in {len(drawn)} texts of {rows.title}, so it has nothing to lose.")
    notice = "The data has no spans, so only texts in which the tagger finds something are tested."
    return replace(rows, examples=kept, notices=[*rows.notices, notice])
