"""What a threat learns about the model once for a run, on rows outside the sample."""

from collections.abc import Sequence

from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.engine.budget import hard_limit
from textattack_probe.engine.sampling import draw_outside
from textattack_probe.engine.serving import check_usable
from textattack_probe.errors import ProbeError, describe_error
from textattack_probe.runs.plan import Plan, Study
from textattack_probe.runs.records import Reason
from textattack_probe.threats.base import SpareRows, StudyingThreat, Threat
from textattack_probe.utils.timeouts import TimedOut
from textattack_probe.victims.base import Victim

_ROWS = 200


def spare_rows(threats: Sequence[Threat], dataset: Rows, sample: Sequence[Example], seed: int) -> SpareRows:
    """Draw the rows if a threat needs them, and refuse a sample that leaves it too few."""
    if not (studying := [threat for threat in threats if isinstance(threat, StudyingThreat)]):
        return SpareRows()
    alike, harmless = draw_outside(dataset, sample, _ROWS, seed)
    for threat in studying:
        if len(alike) < threat.least_spare_rows:
            # Some more than the least, since only those that the model gets right are of use.
            smaller = len(sample) + len(alike) - 4 * threat.least_spare_rows
            raise ProbeError(
                f"{threat.name} learns from at least {threat.least_spare_rows} rows outside the sample, and the sample "
                f"of {len(sample)} leaves {len(alike)} such rows in {dataset.title}. "
                f"Give {f'-n {smaller}' if smaller > 0 else 'a smaller -n'}, or more data."
            )
    return SpareRows(*([(dataset.columns_of(one), one.truth) for one in own] for own in (alike, harmless)))


def studied(threat: StudyingThreat, victim: Victim, rows: SpareRows, plan: Plan) -> Study:
    """Return a threat's study. One that ends in an error leaves its examples undecided."""
    try:
        return threat.make_study(victim, rows, hard_limit(plan.limits.max_seconds))
    except TimedOut as error:
        return Study(gap=Reason.TIME, error=describe_error(error))
    except Exception as error:  # The user's function may raise anything.
        check_usable(victim)
        return Study(gap=Reason.after(error), error=describe_error(error))
