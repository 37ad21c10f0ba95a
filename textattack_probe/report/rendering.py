"""Self-contained HTML pages. Everything that a user wrote goes through Jinja's escaping."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from textattack_probe.metrics.comparison import standing
from textattack_probe.report import verdict, wording
from textattack_probe.runtime.invisible import revealed
from textattack_probe.utils.counting import counted
from textattack_probe.utils.files import replacing

_OUR_TITLE = re.compile(rb"<title>(?:Robustness (?:check|audit): |Runs side by side</title>)")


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
        counted=counted,
        revealed=revealed,
        setup=verdict.setup,
        breakable=_breakable,
    )
    return environment.get_template(template).render(**values)


def _breakable(name: str) -> Markup:
    """Let a long name such as `card_about_to_expire` wrap between its words, and not inside one."""
    return Markup("<wbr>").join(re.split(r"(?<=[_/])", name))


def write_rendered(path: Path, template: str, **values: object) -> None:
    with replacing(path) as file:
        file.write(render(template, **values))


def is_our_page(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_OUR_TITLE.search(file.read(1000)))
