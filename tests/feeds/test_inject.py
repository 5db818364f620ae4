import json

import pytest
from typer.testing import CliRunner

from smartsan import injection
from smartsan.cli.main import app
from smartsan.formats.objects import Feed
from smartsan.model.errors import InputError


@pytest.fixture
def inject(society, tmp_path):
    def run(content, *options):
        (tmp_path / "places.csv").write_text(content)
        words = ["inject", str(tmp_path / "places.csv"), "--data", str(society.data), "--json"]
        result = CliRunner().invoke(app, [*words, *options], catch_exceptions=False)
        return json.loads(result.stdout)

    return run


def count(society, category):
    return society.client.objects(category=category)["total"]


def test_a_file_with_no_ids_goes_in_once(society, tmp_path):
    path = tmp_path / "taps.csv"
    path.write_text("Name;Breite;Länge;Typ\nTap;64,14;-21,94;tap\nTap;64,15;-21,94;tap\n")
    first, second = society.run("inject", path), society.run("inject", path)
    assert first.stdout == "Injected 2 objects: 2 created, 0 updated, 0 unchanged\n"
    assert second.stdout == "Injected 2 objects: 0 created, 0 updated, 2 unchanged\n"
    assert count(society, "tap") == 2


def test_a_bad_file_changes_nothing_unless_asked(society, inject, tmp_path):
    content = "id,lat,lon,type\nwell-1,64.1,-21.9,well\nwell-2,x,1,well\nwell-3,64.1,,well\n"
    (tmp_path / "wells.csv").write_text(content)
    refused = society.run("inject", tmp_path / "wells.csv")
    assert (refused.returncode, refused.stdout, count(society, "well")) == (2, "", 0)
    assert "wells.csv, line 3: lat: 'x' is not a number" in refused.stderr
    assert "wells.csv, line 4: no value for lon" in refused.stderr
    answer = inject(content, "--skip-bad")
    assert (answer["created"], len(answer["skipped"]), count(society, "well")) == (1, 2, 1)


def test_a_dry_run_only_reads(society, inject):
    answer = inject(
        "N,E\n64.1,-21.9\n", "--lat=N", "--lon=E", "--default-category=dry", "--dry-run"
    )
    assert (answer["items"][0]["lat"], answer["items"][0]["category"]) == (64.1, "dry")
    assert count(society, "dry") == 0


def test_row_numbers_of_a_second_file_do_not_replace_the_first(society, inject):
    def numbered(name, lat):
        rows = (f"{770_000 + n},{name},{lat},-21.9,numbered" for n in range(30))
        return "\n".join(["id,name,lat,lon,type", *rows])

    inject(numbered("Bench", 64.1))
    with pytest.raises(InputError, match="30 bad rows"):
        inject(numbered("Bin", 64.2))
    assert inject(numbered("Bin", 64.2), "--prefix", "bin-")["created"] == 30
    assert inject(numbered("Seat", 64.1))["updated"] == 30
    assert inject(numbered("Bin", 64.2), "--force")["updated"] == 30


def test_rows_with_no_position_update_listed_objects(society, inject, monkeypatch):
    monkeypatch.setattr(injection, "MAX_BATCH", 2)
    monkeypatch.setattr(injection, "CITY_SAMPLE", 1)
    rows = (f"pump-{n},Pump,64.1,-21.9" for n in range(5))
    assert inject("\n".join(["id,name,lat,lon", *rows]))["created"] == 5
    assert inject("id,status\npump-3,Out of service\n")["updated"] == 1
    pump = society.client.get_object("pump-3")
    assert (pump.name, pump.state) == ("Pump", "offline")


def test_a_whole_file_that_is_swapped_shows_beside_the_city():
    city, new = Feed(), Feed()
    city.read("id,lat,lon\na,47.8,13.04\n", "city")
    new.read("id,lat,lon\nb,13.05,47.81\n", "new")
    new.finish(city.objects.values())
    assert "new, line 2: beside the society's objects" in new.problems[0]
