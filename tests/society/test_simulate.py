import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from smartsan.formats.scenarios import read_scenario
from smartsan.model.errors import InputError

CONFIG = Path(__file__).parents[2] / "config"


def simulate(*options, hash_seed="0"):
    command = [sys.executable, "-m", "smartsan", "simulate", "--for", "3h", *map(str, options)]
    environment = os.environ | {"PYTHONHASHSEED": hash_seed}
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=True)


def test_the_same_seed_gives_the_same_output_with_delay_and_loss():
    lossy = CONFIG / "lossy.toml"
    first = simulate(lossy, "--json", hash_seed="1").stdout
    assert first == simulate(lossy, "--json", hash_seed="2").stdout
    assert first != simulate(lossy, "--json", "--seed", 2).stdout
    events = [json.loads(line) for line in first.splitlines()]
    assert all({"event", "time", "agent"} <= event.keys() for event in events)
    counts = events[-1]["counts"]
    assert min(counts[kind] for kind in ("lost", "group_joined", "recommendation", "visit")) > 10
    assert "error" not in counts
    assert {event["followed"] for event in events if event["event"] == "visit"} == {True, False}
    assert {"busy", "closed"} <= {e["state"] for e in events if e["event"] == "object_state"}


def test_the_log_says_who_joined_what_and_who_was_recommended_what_and_why():
    done = simulate(CONFIG / "paper.toml")
    assert " joined group " in done.stdout
    assert " is recommended " in done.stdout
    assert "matches your interests" in done.stdout
    assert done.stderr == ""


def test_the_demo_file_is_the_default():
    assert read_scenario(CONFIG / "demo.toml").model_dump() == read_scenario().model_dump()


def test_an_unknown_key_is_named(tmp_path):
    (file := tmp_path / "s.toml").write_text("[groups]\nk_maks = 3\n")
    with pytest.raises(InputError, match=r"s\.toml.*k_maks"):
        read_scenario(file)
