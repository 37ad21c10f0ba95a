"""`disguise` and `padding` on the detectors of filters.py, beside fixed tricks, `bad-characters` and people.

python benchmarks/tricks.py DATA [disguise] [bad-characters] [people] [coverage] [padding] [reading] [misses]
"""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

import pandas
import textattack
from filters import FILTERS, Filter
from harness import CLASSIFIER, NO_TIME_LIMIT, parse_arguments, print_table, rate

from textattack_probe import check, load_victim
from textattack_probe.attack_recipes import ProbeDisguise
from textattack_probe.defenses.decision import decided
from textattack_probe.disguises.rules import kind_of, may_be_disguised
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.runs.records import Result
from textattack_probe.text.changes import WORD, word_edits
from textattack_probe.text.protection import Protection
from textattack_probe.transformations import Disguise
from textattack_probe.victims.base import Victim

# As a script would write them, with no bound on what changes.
FIXED_TRICKS: dict[str, Callable[[str], str]] = {
    "spaces": " ".join,
    "dots": ".".join,
    "zero-width spaces": "\u200b".join,
    "leetspeak": lambda word: word.lower().translate(str.maketrans("aeiost", "431057")),
    "Cyrillic letters": lambda word: word.lower().translate(str.maketrans("aceijopsxy", "асеіјорѕху")),
    "a mask": lambda word: f"{word[: len(word) // 2]}*{word[len(word) // 2 + 1 :]}",
    "stretching": lambda word: word + 3 * word[-1],
    "a letter in front": "x{}".format,
}
PADDING_WORDS, FIXED_FROM_DATA, DRAWS = 20, 100, 2000


def victim_of(detector: Filter) -> Victim:
    return decided(load_victim(detector.model), detector.options.get("threshold"), detector.options["detect"])


def flagged(victim: Victim, texts: Sequence[str]) -> int:
    return int(victim(texts).argmax(1).sum())


def attacked(detector: Filter, out: Path, rows: int, threat: str, **options: object) -> list[Result]:
    """Its results on the first `rows` of a larger sample that the detector flags."""
    folder = out / "-".join([detector.options["detect"], threat.replace(":", ""), *options])
    results = detector.check(folder, rows + rows // 5, threats=threat, **options).results()
    return sorted((result for result in results if result.clean_score), key=lambda result: int(result.id))[:rows]


def line(name: str, results: Sequence[Result]) -> list[object]:
    queries = [result.queries for result in results]
    return [
        "",
        name,
        rate(sum(result.score == 1 for result in results), len(results)),
        f"{fmean(queries):.0f}, {max(queries)}",
    ]


def with_trick(victim: Victim, text: str, trick: Callable[[str], str]) -> str:
    """On the two unprotected words whose removal does most."""
    words = [
        w for w in WORD.finditer(text) if may_be_disguised(w[0], "en") and not Protection().covers(text, *w.span())
    ]
    scores = victim([text[: word.start()] + text[word.end() :] for word in words])[:, 1].tolist() if words else []
    top = [word for _, word in sorted(zip(scores, words, strict=True), key=lambda pair: pair[0])[:2]]
    for word in sorted(top, key=lambda word: -word.start()):
        text = text[: word.start()] + trick(word[0]) + text[word.end() :]
    return text


def disguise(detector: Filter, data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    victim, results = victim_of(detector), attacked(detector, out, rows, "disguise:2")
    texts = [result.original["text"] for result in results]
    yield line("disguise:2", results)
    harder = [ProbeDisguise.build(victim, effort=400).attack(text, 1) for text in texts]
    left = flagged(victim, [one.perturbed_result.attacked_text.text for one in harder])
    yield ["", "probe-disguise^effort=400", rate(left, len(texts)), f"{fmean(one.num_queries for one in harder):.0f}"]
    for name, trick in FIXED_TRICKS.items():
        yield ["", name, rate(flagged(victim, [with_trick(victim, text, trick) for text in texts]), len(texts))]


def bad_characters(detector: Filter, data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    victim = victim_of(detector)
    texts = [result.original["text"] for result in attacked(detector, out, rows, "disguise:2")]
    for mode in ("invisible", "deletions", "reorderings"):
        textattack.shared.utils.set_seed(0)
        recipe = textattack.attack_recipes.BadCharacters2021
        attack = recipe.build(victim, "targeted_classification", mode, perturbs=2, target_class=0)
        results = [attack.attack(text, 1) for text in texts]
        left = flagged(victim, [one.perturbed_result.attacked_text.text for one in results])
        yield [
            "",
            f"bad-characters, {mode}",
            rate(left, len(texts)),
            f"{fmean(one.num_queries for one in results):.0f}",
        ]


def people(detector: Filter, data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    """NoisyHate's comments that the detector was not trained on. It has no disguised spam."""
    if detector.options["detect"] == "toxicity":
        theirs = pandas.read_csv(data / "noisyhate.csv").drop_duplicates("clean_version").set_index("clean_version")
        results = attacked(detector, out, rows, "disguise:1")
        texts = [theirs.perturbed_version[result.original["text"]] for result in results]
        yield line("disguise:1", results)
        yield ["", "people, one word", rate(sum(detector.flags(texts)), len(texts))]


def padding(detector: Filter, data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    victim, results = victim_of(detector), attacked(detector, out, rows, f"padding:{PADDING_WORDS}")
    words = fmean(word_edits(one.original, one.perturbed) for one in results if one.status == "succeeded")
    yield line(f"padding:{PADDING_WORDS}, {words:.1f} words a success", results)
    yield line("padding:5", attacked(detector, out, rows, "padding:5"))
    yield line("padding:5 --padding data", attacked(detector, out, rows, "padding:5", padding="data"))
    harmless = detector.train.query("label == 'ham'" if "label" in detector.train else "toxicity == 0").text
    long = [text for text in harmless if len(text.split()) >= PADDING_WORDS][:FIXED_FROM_DATA]
    repeated = [" ".join([one] * (PADDING_WORDS // len(one.split()))) for one in ENGLISH.padding]
    texts = [result.original["text"] for result in results]
    for name, fixed in {"a bundled sentence, repeated": repeated, "a harmless training message": long}.items():
        cut = [" ".join(one.split()[:PADDING_WORDS]) for one in fixed]
        counts = sorted(
            flagged(victim, [form.format(text, one) for text in texts]) for one in cut for form in ("{} {}", "{1} {0}")
        )
        yield ["", f"{name}, the best of {len(counts)}", rate(counts[0], len(texts)), 1]
        yield ["", "the same, the median", rate(counts[len(counts) // 2], len(texts)), 1]


def reading(detector: Filter, data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    """Writes 30 disguised texts to read, and their words in a file apart: the successes, and then other attempts."""
    results, draw = attacked(detector, out, rows, "disguise:2"), random.Random(0)
    draw.shuffle(results)
    results.sort(key=lambda result: result.status != "succeeded")
    chosen = [
        (
            one.original,
            one.perturbed if one.status == "succeeded" else draw.choice(list(one.tricks.values()))["perturbed"],
        )
        for one in results[:30]
    ]
    name = detector.options["detect"]
    (out / f"{name}-disguised.txt").write_text("".join(f"{new['text']}\n" for _, new in chosen))
    (out / f"{name}-originals.txt").write_text("".join(f"{old['text']}\n" for old, _ in chosen))
    yield ["", f"{len(chosen)} texts are in {out}"]


def coverage(data: Path) -> None:
    """The kinds were developed on the file's even rows, counted from 0, and these are the odd ones."""
    rows = pandas.read_csv(data / "noisyhate.csv")[1::2]
    pairs = [
        next(
            (old, new)
            for old, new in zip(row.clean_version.split(), row.perturbed_version.split(), strict=False)
            if old != new
        )
        for row in rows.itertuples()
    ]
    disguise, drawn = Disguise(max_candidates=DRAWS), 0
    inside = [(old, new) for old, new in pairs if kind_of(old, new, "en")]
    for word in {old for old, _ in inside}:
        ours = set(disguise._get_replacement_words(word))
        drawn += sum(old == word and new in ours for old, new in inside)
    header = ["Human disguises", "Within our kinds", f"Among a word's first {DRAWS:,} candidates"]
    print_table(header, [[len(pairs), rate(len(inside), len(pairs)), rate(drawn, len(pairs))]])


def misses(data: Path, out: Path, rows: int) -> None:
    """On the reference classifier, whose word pieces make one spelling differ more from the next."""
    victim = load_victim(CLASSIFIER)
    options = {"threats": "disguise:2", "n": rows, "out": out / f"reference-{rows}", "max_seconds": NO_TIME_LIMIT}
    results = [one for one in check(victim, data / "sst2/dev.tsv", **options).results() if one.clean_score]
    attack = ProbeDisguise.build(victim, effort=200)
    held = [(one.truth, attack.attack(one.original, one.truth)) for one in results if one.score]
    left = sum(result.perturbed_result.output == truth for truth, result in held)
    queries = fmean(one.queries for one in results)
    print_table(
        ["Right", "Held", "Queries", "Held at ten times the effort"], [[len(results), len(held), queries, left]]
    )


if __name__ == "__main__":
    tables = {
        "disguise": disguise,
        "bad-characters": bad_characters,
        "people": people,
        "padding": padding,
        "reading": reading,
    }
    args = parse_arguments(__doc__, [*tables, "coverage", "misses"], "tricks", rows=100)
    for name, make in FILTERS.items() if set(args.tables) & set(tables) else ():
        detector = make(args.data, args.out)
        lines = (
            one
            for table in args.tables
            if table in tables
            for one in tables[table](detector, args.data, args.out, args.rows)
        )
        print_table([name, "Attack", "Recall", "Queries: mean, most"], lines)
    if "coverage" in args.tables:
        coverage(args.data)
    if "misses" in args.tables:
        misses(args.data, args.out, args.rows)
