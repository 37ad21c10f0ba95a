"""`restore` undoes typos and disguises. `explicit` uses its lexicon and its folding too."""

from ..layers import Entry
from .layers import RestoreLayer, RestoreViews
from .lexicon import Lexicon
from .restorer import Judge, Restorer


def from_entry(entry: Entry, judge: Judge | None = None) -> RestoreLayer | RestoreViews:
    """`judge` stands for the masked language model that the entry names, if it names one."""
    if entry["masked_lm"] and judge is None:
        raise ValueError(f"This defense needs the masked language model {entry['masked_lm']}.")
    restorer = Restorer(Lexicon(entry["language"], entry["counts"], entry["pairs"]), judge)
    return RestoreLayer(entry, restorer) if entry.get("detect") is None else RestoreViews(entry, restorer)
