"""Graphs side by side on one layout, each with its communities in colour (Figure 11)."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import networkx as nx
import numpy as np

from smartsan.evaluation.figures import new_figure, save_figure
from smartsan.methods.arrays import Ints, unpack
from smartsan.methods.communities.percolation import Members
from smartsan.model.text import printable
from smartsan.model.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PEOPLE = 400
_MOST_NAMES = 40
_COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8c6d31", "#7b4fb3"


class Panel(NamedTuple):
    title: str
    links: Ints
    """The strong ones, as (source, target) keys."""
    communities: Sequence[Members]


def draw_communities(path: Path, panels: Sequence[Panel], names: Sequence[str]) -> None:
    """The first panel gives the layout. Of a large graph, only the best-linked people are drawn."""
    columns = min(len(panels), 2 if len(panels) == 4 else 3)
    rows, inches = -(-len(panels) // columns), 9 if len(panels) == 1 else 5.5
    figure = new_figure(inches * columns, inches * rows)
    degree = np.bincount(np.concatenate([end for p in panels for end in unpack(p.links)]))
    shown = np.argsort(-degree, kind="stable")[: min(MOST_PEOPLE, np.count_nonzero(degree))]
    graph: nx.Graph[int] = nx.Graph(_among(panels[0].links, shown).tolist())
    graph.add_nodes_from(shown.tolist())
    # Links weigh less where they leave a node's own circle, which pulls communities apart.
    for one, other, alike in nx.jaccard_coefficient(graph, list(graph.edges)):
        graph[one][other]["weight"] = 0.05 + alike
    layout = nx.spring_layout(graph, k=1.5 / np.sqrt(len(graph) + 1), iterations=100, seed=0)
    xy = np.zeros((len(names), 2))
    for node, position in layout.items():
        # Loose nodes drift far out; the root brings them in and leaves the middle more room.
        xy[node] = position / (np.hypot(*position) + 0.05) ** 0.5
    for number, panel in enumerate(panels, 1):
        _draw(figure.add_subplot(rows, columns, number), panel, shown, xy, names)
    cut = f" The {len(shown)} best-linked of {np.count_nonzero(degree):,} people are shown."
    figure.supxlabel(
        "A colour is a community; a black ring marks a member of several; grey is in none."
        + cut * bool(len(shown) < np.count_nonzero(degree)),
        fontsize=9,
    )
    save_figure(figure, path)


def _among(links: Ints, shown: Ints) -> Ints:
    ends = np.column_stack(unpack(links))
    return ends[np.isin(ends, shown).all(axis=1)]


def _draw(axes: "Axes", panel: Panel, shown: Ints, xy: np.ndarray, names: Sequence[str]) -> None:
    from matplotlib.collections import LineCollection

    ends, few = _among(panel.links, shown), len(shown) <= _MOST_NAMES
    colour = dict.fromkeys(shown.tolist(), "#d0d0d0")
    for number, members in enumerate(sorted(panel.communities, key=len, reverse=True)):
        colour |= dict.fromkeys(members & colour.keys(), _COLOURS[number % len(_COLOURS)])
    times = Counter(chain(*panel.communities))
    inks = [colour[a] if colour[a] == colour[b] else "#b0b0b0" for a, b in ends.tolist()]
    faint = float(np.clip(300 / (len(ends) + 1), 0.06, 0.7))
    axes.add_collection(LineCollection(list(xy[ends]), colors=inks, linewidths=0.8, alpha=faint))
    rings = ["black" if times[node] > 1 else "white" for node in colour]
    x, y = xy[shown].T
    axes.scatter(x, y, 160 if few else 30, list(colour.values()), edgecolors=rings, zorder=2)
    for node in colour if few else ():
        name = printable(names[node])[:24]
        axes.annotate(
            name, tuple(xy[node]), (7, 7), textcoords="offset points", size=9, parse_math=False
        )
    count = counted(len(panel.communities), "community", "communities")
    axes.set_title(f"{printable(panel.title)[:50]}: {count}", parse_math=False)
    axes.margins(0.1)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_color("#d0d0d0")
