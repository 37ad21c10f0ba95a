"""Self-contained HTML pages. Everything that a user wrote goes through Jinja's escaping."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from textattack_probe.metrics.comparison import standing
from textattack_probe.report import verdict, wording
from textattack_probe.runtime.invisible import revealed
from textattack_probe.utils.files import replacing

_OUR_TITLE = re.compile(rb"<title>(?:Robustness (?:check|audit): |Runs side by side</title>)")
_WHAT_IT_DOES = {
    "probe-char": "typos in the words that matter most",
    "probe-word": "words swapped for others that fit",
    "probe-word-pos": "words swapped, keeping the part of speech",
    "probe-min-edit": "the fewest changed characters",
    "probe-exhaustive": "every single typo",
    "probe-label-only": "a few typos, found without scores",
    "probe-disguise": "words in disguise",
    "probe-rewrite": "the whole text written another way",
    "probe-padding": "harmless sentences around the text",
    "probe-smuggle": "the text encoded, or inside another",
    "probe-trigger": "the same few words around every text",
    "add-sent": "a misleading sentence after the passage",
    "add-one-sent": "one misleading sentence, chosen blind",
    "add-sent-mod": "a misleading sentence before the passage",
    "add-sent-diverse": "a misleading sentence anywhere",
    "add-any": "ten searched words after the passage",
    "add-any-guided": "jumbled question words and a fake answer",
    "add-common": "ten searched common words after the passage",
}


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=wording.percent,
        interval=wording.interval,
        difference=wording.difference,
        number=wording.number,
        setting=wording.setting,
        findings=wording.findings,
        standing=standing,
        revealed=revealed,
        setup=verdict.setup,
        described=lambda spec: _WHAT_IT_DOES.get(spec.partition("^")[0], ""),
    )
    return environment.get_template(template).render(**values)


def write_rendered(path: Path, template: str, **values: object) -> None:
    with replacing(path) as file:
        file.write(render(template, **values))


def is_our_page(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_OUR_TITLE.search(file.read(1000)))
