"""Derive the package's list of rare English words and names from SCOWL (Debian: wamerican-huge, wamerican-insane).

    python scripts/build_rare_words.py /usr/share

It keeps the spellings that `is_real_word` lacks and that wordfreq has seen once in ten million words. Of the largest
list it takes only the names, since its other words include common misspellings. SCOWL's notice heads the file.
"""

import sys
import textwrap
from pathlib import Path

from textattack_probe.language.morphology import is_real_word, zipf
from textattack_probe.language.profanity import profanity_in

DATA = Path(__file__).parents[1] / "textattack_probe/runtime/language"
RAREST, SHORTEST = 2.0, 4


def is_kept(word: str) -> bool:
    is_plain = word.isascii() and word.isalpha() and len(word) >= SHORTEST
    return is_plain and zipf(word, "en") >= RAREST and not is_real_word(word, "en") and not profanity_in(word, "en")


def main(share: Path) -> None:
    words = (share / "dict/american-english-huge").read_text().split()
    names = filter(str.istitle, (share / "dict/american-english-insane").read_text().split())
    kept = sorted(filter(is_kept, {word.lower() for word in (*words, *names)}))
    notice = (share / "doc/wamerican-insane/copyright").read_text().partition("README file):")[2].strip()
    lines = [f"# {line}".rstrip() for line in notice.splitlines()] + textwrap.wrap(" ".join(kept), 120)
    (DATA / "rare-words.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
