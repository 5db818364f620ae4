"""Pictures in the manner of the diffusion paper's Figures 7 to 9."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from smartsan.evaluation.figures import new_figure, save_figure
from smartsan.evaluation.influence import Sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "os^Dv<>p"
_DASHES = ("-", "--", "-.", ":")


def plot_similarity(path: Path, similarity: Mapping[str, Sequence[float]]) -> None:
    figure = new_figure(7, 4.5)
    axes = figure.subplots()
    _lines(axes, similarity, "Rank r", "Ranking similarity F(r)")
    axes.set(title="SocNodeRank against other rankings", ylim=(-0.02, 1.02))
    save_figure(figure, path)


def plot_steps(path: Path, by_step: Mapping[str, Sequence[int]]) -> None:
    figure = new_figure(7, 4.5)
    _steps(figure.subplots(), by_step)
    save_figure(figure, path)


def plot_sweep(path: Path, sweep: Sweep) -> None:
    figure = new_figure(12, 5)
    left, right = figure.subplots(1, 2, sharey=True)
    _lines(right, sweep.by_seeds, "Top K seeds", "", sweep.seed_counts)
    right.set_title("Reach by number of seeds")
    _steps(left, sweep.by_step)
    save_figure(figure, path)


def _steps(axes: "Axes", by_step: Mapping[str, Sequence[int]]) -> None:
    last = max(map(len, by_step.values())) + 1
    level = {name: [*line, *[line[-1]] * (last - len(line))] for name, line in by_step.items()}
    _lines(axes, level, "Step", "People reached")
    axes.set(title="Reach over time", ylim=(0, None))
    axes.locator_params("y", integer=True)


def _lines(
    axes: "Axes",
    lines: Mapping[str, Sequence[float]],
    across: str,
    up: str,
    xs: Sequence[int] | None = None,
) -> None:
    for number, (name, ys) in enumerate(lines.items()):
        axes.plot(
            xs or range(1, len(ys) + 1),
            ys,
            label=name,
            linestyle=_DASHES[number % len(_DASHES)],
            marker=_MARKERS[number % len(_MARKERS)],
            markevery=max(1, len(ys) // 20),
            markersize=4,
        )
    axes.set(xlabel=across, ylabel=up)
    axes.locator_params("x", integer=True)
    axes.grid(alpha=0.3)
    axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3, fontsize="small", frameon=False
    )
