"""Write out the word forms that LemmInflect knows, for the defenses' light core, which cannot import it.

    python scripts/build_dictionary.py

LemmInflect's notice heads the file.
"""

import gzip
import textwrap
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from textattack_probe.language.morphology import lemmas

OUT = Path(__file__).parents[1] / "textattack_probe/runtime/language/dictionary.txt"
SOURCE = (
    "The word forms of LemmInflect, which has them from the SPECIALIST Lexicon of the US National Library of Medicine."
)


def main() -> None:
    resources = files("lemminflect").joinpath("resources")
    lines = gzip.decompress(resources.joinpath("lemma_lu.csv.gz").read_bytes()).decode().splitlines()
    lines += resources.joinpath("lemma_overrides.csv").read_text().splitlines()
    forms = {line.partition(",")[0].lower() for line in lines}
    words = sorted(form for form in forms if " " not in form and lemmas(form))
    notice = f"{SOURCE}\n\n{distribution('lemminflect').read_text('LICENSE')}"
    wrapped = textwrap.wrap(" ".join(words), 120, break_on_hyphens=False)
    OUT.write_text("\n".join([*(f"# {line}".rstrip() for line in notice.splitlines()), *wrapped]) + "\n", "utf-8")


if __name__ == "__main__":
    main()
