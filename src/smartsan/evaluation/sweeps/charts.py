"""The report's charts, as SVG."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from smartsan.evaluation.contacts.judge import CONTACTS, FULL, NONE
from smartsan.evaluation.contacts.task import Metrics
from smartsan.evaluation.figures import new_figure
from smartsan.evaluation.sweeps.evaluations import INTERVAL
from smartsan.evaluation.sweeps.summary import Series
from smartsan.model.text import printable
from smartsan.model.times import HOUR

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_REFERENCES = {FULL: "--", NONE: ":"}
_COLOURS = 10
MOST_LINES = 20


def chart(panel: Sequence[Series]) -> str:
    """Accuracy and coverage over time and over bytes, or bars for results that have no time."""
    metric = next(iter(panel[0].result(panel[0].knowledges[0])))
    if CONTACTS not in panel[0].knowledges:
        figure = new_figure(10, 0.8 + 0.28 * len(panel))
        _bars(figure.subplots(), panel, metric)
    else:
        figure = new_figure(10, 6.4)
        grid = figure.subplots(2, 2, sharey="row", sharex="col", squeeze=False)
        for (over_time, over_bytes), name in zip(grid, (metric, "coverage"), strict=True):
            _lines(over_time, over_bytes, panel[:MOST_LINES], name)
        grid[1, 0].set_xlabel("hours")
        grid[1, 1].set_xlabel("megabytes sent, summaries included")
        for knowledge, style in _REFERENCES.items():
            grid[0, 0].plot([], [], style, color="grey", label=knowledge.replace("-", " "))
        legend = grid[0, 0].get_legend_handles_labels()
        figure.legend(*legend, loc="outside upper center", ncols=4, frameon=False)
    from matplotlib import rc_context

    svg = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "smartsan"}):
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def _lines(over_time: "Axes", over_bytes: "Axes", panel: Sequence[Series], name: str) -> None:
    for number, one in enumerate(panel):
        colour, marker = f"C{number % _COLOURS}", "os"[number // _COLOURS]
        curve = one.curve(CONTACTS)
        hours, value = _column(curve, "time_s") / HOUR, _column(curve, name)
        interval, megabytes = _column(curve, name + INTERVAL), _column(curve, "bytes") / 1e6
        for axes, x in (over_time, hours), (over_bytes, megabytes):
            axes.plot(x, value, color=colour, marker=marker, markersize=3, label=_text(one))
            axes.fill_between(x, value - interval, value + interval, color=colour, alpha=0.08, lw=0)
            axes.grid(alpha=0.25)
        for knowledge, style in _REFERENCES.items():
            reference = _column(one.curve(knowledge), name)
            over_time.plot(hours, reference, style, color=colour, linewidth=0.9)
    over_time.set_ylabel(name.replace("_", " "))


def _bars(axes: "Axes", panel: Sequence[Series], name: str) -> None:
    results = [one.result(one.knowledges[0]) for one in panel]
    values, intervals = _column(results, name), np.nan_to_num(_column(results, name + INTERVAL))
    bars = axes.barh(range(len(panel)), values, xerr=intervals, tick_label=list(map(_text, panel)))
    axes.bar_label(bars, fmt="%.4f", padding=3)
    axes.set(xlabel=name, ylim=(len(panel) - 0.4, -0.6))
    axes.margins(x=0.1)


def _column(curve: Sequence[Metrics], name: str) -> np.ndarray[tuple[int], np.dtype[np.float64]]:
    return np.array([point.get(name) for point in curve], dtype=float)


def _text(one: Series) -> str:
    """Matplotlib would read text between dollar signs as a formula."""
    return printable(one.job.label).replace("$", r"\$")
