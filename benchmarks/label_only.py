"""Attacks on the reference classifier reduced to class numbers, within 3 edits and 100 queries a row.

python benchmarks/label_only.py DATA [label-only] [guarded] [min-edit] [--rows N]
"""

from harness import CLASSIFIER, attack_rows, average, parse_arguments, print_table, success_by_class, successes

from textattack_probe import load_dataset, load_victim

ATTACKS = {
    "label-only": "probe-label-only^preserve_meaning=False",
    "guarded": "probe-label-only",
    "min-edit": "probe-min-edit^max_edits=3,effort=40,preserve_meaning=False",
}

if __name__ == "__main__":
    args = parse_arguments(__doc__, ATTACKS, "label-only", rows=100)
    network, whole = load_victim(CLASSIFIER), load_dataset(args.data / "sst2/dev.tsv")

    def class_numbers(texts: list[str]) -> list[int]:
        return network(texts).argmax(1).tolist()

    def line(name: str) -> list[object]:
        results = attack_rows(class_numbers, whole, whole.examples[: args.rows], args.out / name, ATTACKS[name], 100)
        won = successes(results)
        return [ATTACKS[name], *success_by_class(results), average(won, "character_edits", 2), average(won, "queries")]

    print_table(["Attack", "Broken", "Negative", "Positive", "Edits", "Queries of a success"], map(line, args.tables))
