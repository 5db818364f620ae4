"""The tutorials' commands run as they are written, and the manual matches the product."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from pydantic import BaseModel

from servers import Process, free_port, wait_until
from smartsan.model.scenario import Scenario

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
EXPECTED = {
    "pilot": ["Ready: ", "was first, and now it is", "/phone", "Imported "],
    "research": ["trust-gossip", "NearestLiked", "855", '"event":"finished"'],
    "teaching": ["groups", " away", "cafes are busy", " messages, "],
}


@pytest.mark.parametrize("tutorial", EXPECTED)
def test_a_tutorials_commands_run(tutorial, shared, tmp_path):
    (checkout := tmp_path / "checkout").mkdir()
    (tmp_path / "shared").symlink_to(shared)
    for folder in ("agents", "config", "iot_sim"):
        shutil.copytree(ROOT / folder, checkout / folder)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "SMARTSAN_PORT": str(free_port()),
        "SMARTSAN_XMPP_PORT": str(free_port()),
    }
    text = (ROOT / f"docs/tutorial-{tutorial}.md").read_text()
    blocks = re.findall(r"```sh\n(.*?)```", text, re.S)
    first_terminal = blocks.pop(0) if blocks[0].startswith("smartsan up") else "echo is ready"
    log, command = tmp_path / "log", ["bash", "-c", f"cd {checkout} && exec {first_terminal}"]
    with Process(command, log, env=environment):
        wait_until(lambda: "is ready" in log.read_text(), "the society")
        script = ["bash", "-euo", "pipefail", "-c", "\n".join(blocks)]
        done = subprocess.run(script, cwd=checkout, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    assert [part for part in EXPECTED[tutorial] if part not in done.stdout] == []
    assert "Traceback" not in log.read_text() + done.stderr


def keys(model):
    for name, field in model.model_fields.items():
        nested = isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel)
        yield from keys(field.annotation) if nested else [name]


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    assert [key for key in keys(Scenario) if not re.search(rf"[`.]{key}`", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_wheel_runs_the_demo_with_nothing_from_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    environment = os.environ | {"PYTHONPATH": str(site)}

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert python("-c", "import smartsan; print(smartsan.__file__)").startswith(str(site))
    sources = {
        f.relative_to(ROOT / "src") for f in (ROOT / "src").rglob("*.*") if f.suffix != ".pyc"
    }
    assert [file for file in sources if not (site / file).exists()] == []
    up = f"cd {tmp_path} && exec {sys.executable} -m smartsan up --port 0 --xmpp-port 0"
    with Process(["bash", "-c", up], log := tmp_path / "log", env=environment):
        for line in (" joined group ", " is recommended "):
            wait_until(lambda line=line: line in log.read_text(), line)
