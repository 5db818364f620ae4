"""One HTML file that needs nothing else: tables, charts, compute time and inputs."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from smartsan.evaluation.sweeps.charts import chart
from smartsan.evaluation.sweeps.evaluations import INTERVAL
from smartsan.evaluation.sweeps.jobs import shown
from smartsan.evaluation.sweeps.summary import Series, cell, doubts, panels, table
from smartsan.model.experiments import Experiment

_MEANINGS = {
    "rmse": "root mean squared error over all held-out ratings; lower is better",
    "mae": "mean absolute error; lower is better",
    "coverage": "the share of held-out rows or destinations reached, or of places ever recommended",
    "known": "the share of all published facts that a device holds",
    "bytes": "all that the devices sent, summaries included",
    "accuracy": "the share of held-out sharing preferences that are predicted right",
    "leaks": "the share of “do not share” that is predicted as “share”",
    "target_leaks": "the same, at the kind of place that attackers aim at",
    "destination_recovery": "the share of the users lost with the dropped tags who are addressed",
    "tag_recovery": "the share of the dropped tags that expansion brings back",
    "unwanted": "the share of the addressed users who have none of the item's true tags",
    "hit_rate": "how often the held-out item is in the list",
    "ndcg": "the same, worth less the further down the list it is",
    "likeness": "the overlap of a device's top ten with the top ten of full knowledge",
}


def render_report(
    experiment: Experiment, inputs: Mapping[str, str], series: Sequence[Series]
) -> str:
    sections = [_section(panel) for panel in panels(series)]
    used = {name for one in series for name in one.result(one.knowledges[0])}
    pages = Environment(
        loader=PackageLoader(__package__ or "", "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("report.html").render(
        experiment=experiment,
        sections=sections,
        kinds={one.job.evaluate for one in series},
        meanings={name: meaning for name, meaning in _MEANINGS.items() if name in used},
        inputs=[(Path(name).name, digest) for name, digest in inputs.items()],
    )


def title_of(panel: Sequence[Series]) -> str:
    job = panel[0].job
    synthetic = panel[0].task == "preferences" and dict(job.setup)["preferences"] == "synthetic"
    task = f"{panel[0].task} (synthetic data)" if synthetic else panel[0].task
    case = {key: Path(v).name if isinstance(v, str) else v for key, v in job.case.items()}
    return f"{task}: {shown(case)}" if case else task


def _section(panel: Sequence[Series]) -> dict[str, object]:
    names = [name for name in panel[0].timing() if not name.endswith(INTERVAL)]
    timing = [[one.job.label, *(cell(one.timing(), name) for name in names)] for one in panel]
    return {
        "study": panel[0].job.study,
        "title": title_of(panel),
        "doubts": doubts(panel),
        "results": table(panel),
        "timing": (["method", *names], timing),
        "chart": b64encode(chart(panel).encode()).decode(),
    }
