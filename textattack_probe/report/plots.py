"""The budget curves, as images that live inside the page."""

import base64
import io
from collections.abc import Mapping, Sequence
from itertools import cycle

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from textattack_probe.metrics.audit_view import ALL_ATTACKS

# Okabe and Ito's colours, which readers with any colour blindness can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
_STYLE = {"svg.hashsalt": "textattack-probe", "text.parse_math": False, "font.size": 10}


def budget_plot(curves: Mapping[str, Sequence[tuple[int, float]]], budget: str, score: str) -> str:
    """A data URL of an SVG image."""
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.2, 3.1), layout="constrained")
        axes = figure.subplots()
        end = max(points[-1][0] for points in curves.values()) * 1.08 + 0.5
        for (name, points), colour in zip(curves.items(), cycle(_COLOURS)):
            budgets, scores = zip(*points, (end, points[-1][1]), strict=True)
            overall = name == ALL_ATTACKS
            axes.step(
                budgets,
                scores,
                where="post",
                label=name[:40],
                color="#222" if overall else colour,
                linestyle=":" if overall else "-",
                linewidth=2,
            )
        axes.set(xlabel=budget, ylabel=score, xlim=(0, end), ylim=(-0.02, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(nbins=7, integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="#e5e5e5")
        axes.legend(frameon=False)
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
