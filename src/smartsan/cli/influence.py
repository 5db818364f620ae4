"""`smartsan influence`: ties, rankings and spreading, on a graph file or a folder of tables."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smartsan.cli import announce
from smartsan.cli.influence_report import described, node_row, print_rankings, print_rows
from smartsan.cli.output import JsonOption, note, print_json, print_table
from smartsan.model.errors import InputError

if TYPE_CHECKING:
    from smartsan.methods.influence.diffusion import Network
    from smartsan.model.graphs import Graph

app = typer.Typer(no_args_is_help=True)
app.add_typer(announce.app)

SHOWN_ROWS = 100


class Spreading(StrEnum):
    diffusion = "diffusion"
    cascade = "cascade"
    threshold = "threshold"
    flood = "flood"


GraphArgument = Annotated[
    Path,
    typer.Argument(metavar="GRAPH", help="GML, GraphML, an edge list, or a folder of tables."),
]
Directed = Annotated[
    bool | None,
    typer.Option(
        "--directed/--undirected",
        help="How to read the edges. By default as the file says; an edge list is directed.",
        show_default=False,
    ),
]
CountShared = Annotated[
    bool,
    typer.Option("--count-shared", help="Count friends of friends who are direct friends too."),
]
Top = Annotated[int, typer.Option(min=1, help="How many of the best to take.")]
Plot = Annotated[Path | None, typer.Option(help="Draw a picture: .png, .svg or .pdf.")]
Seed = Annotated[int, typer.Option(min=0, help="The seed of the random numbers.")]


@app.command()
def rank(
    path: GraphArgument,
    top: Top = 10,
    directed: Directed = None,
    count_shared: CountShared = False,
    json: JsonOption = False,
) -> None:
    """Rank people by SocNodeRank: their influence on friends and on friends of friends."""
    from smartsan.methods.influence import soc_node_rank

    graph = _read(path, directed)
    best = soc_node_rank(graph, count_shared=count_shared, top=top)
    rows = [node_row(graph, node) | {"score": score} for node, score in best.items()]
    if json:
        print_json({"ranking": rows, "directed": graph.directed is not False})
    else:
        print_rows([{"rank": i, **row} for i, row in enumerate(rows, 1)], described(graph))


@app.command()
def spread(
    path: GraphArgument,
    seeds: Annotated[str | None, typer.Option(help="Who starts: ids, as in A,B.")] = None,
    top: Annotated[int | None, typer.Option(min=1, help="Start from the K best-ranked.")] = None,
    rat1: Annotated[float, typer.Option(min=0, max=1, help="The threshold at step 2.")] = 0.4,
    rat2: Annotated[float, typer.Option(min=0, max=1, help="The threshold after it.")] = 0.5,
    model: Annotated[
        Spreading, typer.Option(help="The paper's, or a baseline.")
    ] = Spreading.diffusion,
    probability: Annotated[
        float | None, typer.Option(min=0, max=1, help="For cascade: one chance for every edge.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Stop after this step.")] = None,
    seed: Seed = 0,
    directed: Directed = None,
    count_shared: CountShared = False,
    plot: Plot = None,
    json: JsonOption = False,
) -> None:
    """Spread a piece of news from some seeds, and list who gets it at which step."""
    if (seeds is None) == (top is None):
        raise InputError("give either --seeds A,B or --top K")
    if probability is not None and model != Spreading.cascade:
        raise InputError("--probability belongs to --model cascade")
    from smartsan.methods import influence

    graph = _read(path, directed)
    network = _network(graph)
    first = (
        list(influence.soc_node_rank(graph, count_shared=count_shared, top=top))
        if seeds is None
        else _seeds(graph, seeds, path)
    )
    result = {
        Spreading.diffusion: lambda: influence.diffuse(network, first, rat1, rat2, steps),
        Spreading.cascade: lambda: influence.independent_cascade(
            network, first, probability, seed, steps
        ),
        Spreading.threshold: lambda: influence.linear_threshold(network, first, None, seed, steps),
        Spreading.flood: lambda: influence.flood(network, first, steps),
    }[model]()
    if plot:
        from smartsan.evaluation.influence_plots import plot_steps

        plot_steps(plot, {model: result.by_step().tolist()})
    rows = [node_row(graph, node) | {"step": step, "probability": p} for node, step, p in result]
    if json:
        print_json({"reached": rows, "nodes": len(graph.ids), "messages": result.messages})
        return
    print_rows(rows[:SHOWN_ROWS])
    more = f" These are the first {SHOWN_ROWS}; --json lists all." * (len(rows) > SHOWN_ROWS)
    print(f"Reached {len(rows):,} of {len(graph.ids):,} with {result.messages:,} messages.{more}")


@app.command()
def compare(
    path: GraphArgument,
    top: Top = 10,
    directed: Directed = None,
    count_shared: CountShared = False,
    plot: Plot = None,
    json: JsonOption = False,
) -> None:
    """Set SocNodeRank beside five centralities, with the ranking similarity F(r)."""
    from smartsan.evaluation.influence import centrality_rankings, ranking_similarity
    from smartsan.methods.influence.centralities import pivots
    from smartsan.methods.influence.rank import best_first, graph_scores

    graph = _read(path, directed)
    if (sample := len(pivots(graph.matrix()))) < len(graph.ids):
        note(f"Closeness and betweenness are estimated from {sample:,} of the nodes.")
    ours, others = best_first(graph_scores(graph, count_shared)), centrality_rankings(graph)
    curves = {name: ranking_similarity(ours, order).tolist() for name, order in others.items()}
    if plot:
        from smartsan.evaluation.influence_plots import plot_similarity

        plot_similarity(plot, {name: curve[: max(top, 100)] for name, curve in curves.items()})
    best = {
        name: [graph.ids[node] for node in order[:top]]
        for name, order in ({"socnoderank": ours} | others).items()
    }
    if json:
        print_json({"rankings": best, "similarity": {n: c[:top] for n, c in curves.items()}})
    else:
        print_rankings(best, {n: c[:top][-1] for n, c in curves.items()}, described(graph))


@app.command()
def sweep(
    path: GraphArgument,
    top: Top = 10,
    rat1: Annotated[
        list[float], typer.Option(min=0, max=1, help="Repeat it. The first serves the baselines.")
    ] = [0.4, 0.6, 0.8],  # noqa: B006
    rat2: Annotated[list[float], typer.Option(min=0, max=1, help="Likewise.")] = [0.5, 0.7],  # noqa: B006
    runs: Annotated[int, typer.Option(min=1, max=100_000, help="Of each random model.")] = 100,
    seed: Seed = 0,
    directed: Directed = None,
    plot: Plot = None,
    json: JsonOption = False,
) -> None:
    """Show how reach depends on time, thresholds and seeds, and compare with the baselines."""
    from smartsan.evaluation import influence
    from smartsan.methods.influence import soc_node_rank

    graph = _read(path, directed)
    seeds = list(soc_node_rank(graph, top=top))
    result = influence.sweep(_network(graph), seeds, rat1, rat2, runs, seed)
    if plot:
        from smartsan.evaluation.influence_plots import plot_sweep

        plot_sweep(plot, result)
    if json:
        print_json(vars(result))
        return
    timelines = ((name, " ".join(map(str, line[:20]))) for name, line in result.by_step.items())
    print_table(["thresholds", "reached by step"], timelines, described(graph))
    by_seeds = zip(result.seed_counts, *result.by_seeds.values(), strict=True)
    print_table(["seeds", *result.by_seeds], by_seeds)
    print_rows(result.models)


@app.command()
def ties(
    folder: Annotated[Path, typer.Argument(help="With users, ratings, friends, trust or shares.")],
    out: Annotated[Path | None, typer.Option(help="Write every tie to this CSV file.")] = None,
    weights: Annotated[
        str, typer.Option(help="Of space, content trust, opinion and demographics.")
    ] = "0.2,0.45,0.2,0.15",
    demographic: Annotated[
        list[str] | None, typer.Option(help="A column of the users' table to compare; repeat it.")
    ] = None,
    max_rating: Annotated[float | None, typer.Option(min=1e-9, help="The scale's top.")] = None,
    half_distance_km: Annotated[
        float, typer.Option(min=0.001, help="The distance at which closeness in space halves.")
    ] = 1000,
    neighbours: Annotated[
        int, typer.Option(min=1, max=10_000, help="Ties for each person, where none are declared.")
    ] = 3,
    top: Top = 10,
    json: JsonOption = False,
) -> None:
    """Work out who influences whom, from space, content trust, opinion and demographics."""
    from smartsan.evaluation.influence import criteria_rankings, ranking_similarity
    from smartsan.formats.graphs import write_edges
    from smartsan.formats.people import read_people
    from smartsan.methods.influence import influence_between
    from smartsan.model.influence import parse_weights

    chosen, people = parse_weights(weights), read_people(folder, demographic or (), max_rating)
    influence = influence_between(people, chosen, half_distance_km * 1000, neighbours)
    graph, orders = influence.graph, criteria_rankings(influence)
    for line in influence.notes:
        note(line)
    if out:
        write_edges(out, graph, influence.criteria)
    best = {name: [graph.ids[node] for node in order[:top]] for name, order in orders.items()}
    combined = orders.pop("influence")
    precision = {n: float(ranking_similarity(combined, o)[:top][-1]) for n, o in orders.items()}
    if json:
        counts = {"people": len(graph.ids), "ties": len(graph.source), "notes": influence.notes}
        print_json(counts | {"weights": influence.weights, "top": best, "precision": precision})
        return
    print_rankings(best, precision, described(graph))
    print("Weights:", ", ".join(f"{name} {w:.2f}" for name, w in influence.weights.items()))


def _read(path: Path, directed: bool | None) -> "Graph[str]":
    if not path.is_dir():
        from smartsan.formats.graphs import read_graph

        return read_graph(path).read_as(directed)
    from smartsan.formats.people import read_people
    from smartsan.methods.influence import influence_between

    influence = influence_between(read_people(path))
    for line in influence.notes:
        note(line)
    return influence.graph.read_as(directed)


def _network(graph: "Graph[str]") -> "Network[str]":
    from smartsan.methods.influence import Network

    network = Network(graph)
    if network.scale > 1:
        note(f"Influence runs from 0 to 1, so the weights are divided by {network.scale:g}.")
    elif len(graph.weight) and (graph.weight == 1).all():
        note("Every edge weighs 1, as when a file has no column named weight.")
    return network


def _seeds(graph: "Graph[str]", text: str, path: Path) -> list[str]:
    """Each is an id or else a label. One that holds a comma stands alone or in double quotes."""
    import csv

    meanings: dict[str, list[str]] = {}
    for node, label in graph.labels.items():
        meanings.setdefault(label, []).append(node)
    ids = set(graph.ids)
    whole = text in ids or text in meanings
    names = (
        [text] if whole else next(csv.reader([text.replace("\n", ",")], skipinitialspace=True), [])
    )
    seeds = []
    for name in filter(None, map(str.strip, names)):
        found = [name] if name in ids else meanings.get(name, [])
        if len(found) != 1:
            cause = f"is the label of {len(found)} nodes; give an id" if found else "is not a node"
            raise InputError(f"{path}: --seeds: {name!r} {cause}")
        seeds += found
    if not seeds:
        raise InputError("--seeds names nobody")
    return seeds
