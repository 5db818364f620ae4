"""`evaluate contacts` and `evaluate run`, as a researcher uses them."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path
from random import Random

import psutil
import pytest
from distributed import LocalCluster
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

from servers import wait_until
from smartsan.cli.main import app
from smartsan.evaluation.sweeps.experiment import load, plan, run_experiment
from smartsan.evaluation.sweeps.summary import averaged, results
from smartsan.formats.traces import read_trace
from smartsan.model.errors import InputError
from smartsan.model.experiments import Experiment

ROOT = Path(__file__).parents[2]
EXPERIMENT = """
title = "<script>alert(1)</script>"
seeds = [1, 2]

[[study]]
name = "=small"
trace = "trace.txt"
ratings = "ratings.csv"
tags = "tags.csv"
checkpoints = 3
methods = ["trust-gossip", { name = "mobhinter-neighbours", theta = [0.3, 0.9] }, "p-pliers"]

[[study]]
name = "central"
evaluate = "ratings"
train = "ratings.csv"
test = "ratings.csv"
methods = ["item-mean"]
"""


def write_inputs(folder):
    random = Random(1)
    pairs = [(20 * t, *random.sample(range(8), 2)) for t in range(1, 60)]
    (folder / "trace.txt").write_text("".join(f"{t} {a} {b}\n" for t, a, b in pairs))
    rows = [(f"u{u}", f"i{i}") for u in range(10) for i in random.sample(range(30), 15)]
    ratings = (f"{u},{i},{random.randint(1, 5)}\n" for u, i in rows)
    (folder / "ratings.csv").write_text("user,item,rating\n" + "".join(ratings))
    tags = (f"{u},{i},t{t}\n" for u, i in rows for t in random.sample(range(40), 2))
    (folder / "tags.csv").write_text("user,item,tag\n" + "".join(tags))
    (folder / "small.toml").write_text(EXPERIMENT)
    return folder


@pytest.fixture
def folder(tmp_path):
    return write_inputs(tmp_path)


def smartsan(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    """The experiment, run in this process."""
    folder = write_inputs(tmp_path_factory.mktemp("sweep"))
    smartsan("evaluate", "run", folder / "small.toml", "--out", folder / "out", "--workers", 1)
    return folder / "out"


def rows_of(out):
    return json.loads((out / "results.json").read_text())["results"]


def test_evaluate_contacts_judges_each_method_on_its_own_task(folder):
    files = [f"--{name}={folder / name}.csv" for name in ("ratings", "tags")]
    command = "evaluate", "contacts", f"--trace={folder}/trace.txt", *files, "--workers=1"
    printed = json.loads(smartsan(*command, "--preferences=synthetic", "--json").stdout)
    rows = {row["method"]: row for row in printed["results"]}
    own = {"oppcf": "rmse", "locpref": "leaks", "ice-habit": "unwanted", "p-pliers": "likeness"}
    for method, metric in own.items():
        assert 0 <= rows[method][metric] < 3
        assert rows[method]["bytes"] > rows[f"{method}/no-exchange"]["bytes"] == 0
        assert rows[f"{method}/full-knowledge"]["known"] == 1
    assert sorted(printed["mapping"]["ratings"]) == list("01234567")
    assert len(printed["curves"]) == 20 * len(rows)
    assert printed["timing"][0]["exchange_ms_per_contact"] > 0
    assert "differs/no-exchange" in smartsan(*command, "--method=differs").stdout


def test_made_up_contacts_can_be_written_for_the_one(tmp_path):
    city = "--mobility=hcmm", "--people=10", "--for=1h", "--kiosks=1", "--preferences=synthetic"
    printed = smartsan("evaluate", "contacts", *city, "--workers=1", f"--write-trace={tmp_path}/e")
    assert "synthetic data" in printed.stdout
    assert "kiosk-0" in read_trace(tmp_path / "e").nodes


def test_an_interval_is_students():
    assert averaged([{"x": 1.0}, {"x": 2.0}, {"x": 6.0}, {"x": None}]) == pytest.approx(
        {"x": 3, "x_ci95": 4.302653 * (7 / 3) ** 0.5}
    )


def test_the_files_agree_with_one_another(done):
    def table(name):
        with open(done / name, newline="") as file:
            return list(csv.DictReader(file))

    seeds = [float(row["rmse"]) for row in table("runs.csv") if row["method"] == "trust-gossip"]
    first = table("results.csv")[0]
    assert float(first["rmse"]) == rows_of(done)[0]["rmse"] == pytest.approx(sum(seeds) / 2)
    assert first["study"] == "'=small"
    assert len(table("results.csv")) == 4 * 3 + 1
    assert len(table("curves.csv")) == 4 * 3 * 3
    assert rows_of(done)[3]["bytes"] > rows_of(done)[6]["bytes"], "theta was not passed on"
    assert rows_of(done)[-1]["method"] == "item-mean"
    assert rows_of(done)[-1]["rmse_ci95"] > 0
    mappings = json.loads((done / "manifest.json").read_text())["mappings"]
    assert [len(mapping["user_of_node"]) for mapping in mappings] == [8] * 4


def test_the_manifest_reruns_it_whatever_the_workers_and_the_hash_seed(done, tmp_path):
    command = [sys.executable, "-m", "smartsan", "evaluate", "run", done / "manifest.json"]
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    subprocess.run([*command, "--workers=2"], cwd=tmp_path, env=environment, check=True)
    for name in "results.json", "results.csv", "curves.csv":
        assert (tmp_path / "results/manifest" / name).read_bytes() == (done / name).read_bytes()


def test_a_dask_cluster_gives_the_same_results(done):
    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        manifest, jobs = load(done / "manifest.json")
        series = run_experiment(manifest, jobs, None, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == len(jobs)
    assert results(series) == rows_of(done)


def test_a_killed_sweep_leaves_no_worker_and_resumes(folder):
    seeds = ", ".join(map(str, range(150)))
    study = EXPERIMENT.split("[[study]]")[1].replace("methods = [", 'methods = ["oppcf"]\n#')
    study = study.replace("=small", "a long name " * 8)
    (folder / "small.toml").write_text(f"seeds = [{seeds}]\n[[study]]{study}")
    arguments = ["evaluate", "run", folder / "small.toml", "--out", folder / "out"]
    command = [sys.executable, "-m", "smartsan", *arguments, "--workers=2"]
    # The small pipe fills with lines of progress, so the sweep cannot finish before it is killed.
    with subprocess.Popen(command, 0, stderr=subprocess.PIPE, pipesize=4096) as run:
        for _ in range(3):
            run.stderr.readline()
        workers = psutil.Process(run.pid).children()
        run.send_signal(signal.SIGKILL)
    assert len(workers) >= 2

    def gone(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(gone, workers)), "the workers to end")
    kept = sorted((folder / "out/finished-runs").iterdir(), key=os.path.getmtime)
    kept[0].write_text('{"task": "rat')
    written = kept[1].stat().st_mtime_ns
    assert "of 150 runs were done before" in smartsan(*arguments, "--workers=1").stderr
    assert kept[1].stat().st_mtime_ns == written
    assert len((folder / "out/runs.csv").read_text().splitlines()) == 1 + 150 * 3


def test_changed_data_is_never_answered_from_an_earlier_run(folder):
    manifest, jobs = load(folder / "small.toml")
    (folder / "manifest.json").write_text(manifest.model_dump_json())
    with open(folder / "ratings.csv", "a") as file:
        file.write("u1,new,1\n")
    assert {job.key for job in jobs}.isdisjoint(job.key for job in load(folder / "small.toml")[1])
    with pytest.raises(InputError, match=r"ratings\.csv: has changed"):
        load(folder / "manifest.json")


def test_somebody_elses_results_are_not_overwritten(folder):
    (folder / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        run_experiment(*load(folder / "small.toml"), folder)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("theta", "thta", "mobhinter-neighbours: thta: unknown key"),
        ("[0.3, 0.9]", "[]", "theta: the list of values is empty"),
        ('"trust-gossip"', '"gossip"', "'gossip' is not a device method"),
        ('"item-mean"', '"oppcf"', "on ratings .it runs on devices"),
        ('"item-mean"', '{ name = "mf", factrs = 2 }', "factrs: unknown key"),
        ('tags = "tags.csv"', "", "p-pliers is judged on tags"),
        ("checkpoints = 3", "checkpoint = 3", "checkpoint: unknown key"),
        ("trace.txt", "absent.txt", "absent.txt: no such file"),
        ("[1, 2]", "[1, 1]", "a seed is repeated"),
        ("[1, 2]", "[-1]", "seeds.0: [^;]*$"),
        (
            "theta",
            f"delta = {list(range(400))}, x = {list(range(400))}, theta",
            "more than 100,000",
        ),
    ],
    ids=range(11),
)
def test_a_bad_experiment_is_refused_before_anything_runs(folder, old, new, cause):
    (folder / "small.toml").write_text(EXPERIMENT.replace(old, new))
    with pytest.raises(InputError, match=f"small.toml: .*{cause}"):
        load(folder / "small.toml")


def test_the_projects_experiments_load(shared):
    files = sorted(ROOT.glob("config/devices-*.toml"))
    assert len(files) == 5
    for file in files:
        text = file.read_text().replace("../shared", str(shared))
        assert plan(Experiment.model_validate(tomllib.loads(text)), [ROOT])[1]


def test_the_report_needs_nothing_else_and_keeps_text_as_text(done):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, fetched = browser.new_page(viewport={"width": 400, "height": 800}), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((done / "report.html").as_uri())
        assert page.inner_text("h1") == "<script>alert(1)</script>"
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 3
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        row = rows_of(done)[0]
        assert f"{row['rmse']:.4f} ± {row['rmse_ci95']:.4f}" in page.inner_text("tbody tr")
        assert "exchange ms per contact" in page.inner_text("main")
        browser.close()
    assert len(fetched) == 1


def test_a_faulty_file_of_the_last_study_is_found_before_any_run(folder):
    (folder / "bad.csv").write_text("user,item,rating\nu,i,good\n")
    (folder / "small.toml").write_text(EXPERIMENT.replace('test = "ratings', 'test = "bad'))
    with pytest.raises(InputError, match=r"bad\.csv, line 2"):
        smartsan("evaluate", "run", folder / "small.toml", "--out", folder / "out")
    assert not (folder / "out").exists()
