"""The pages' files and settings, and the links that sign in."""

import sys

import pytest
from pydantic import ValidationError
from typer.testing import CliRunner

from smartsan.cli.dashboard import offer_link
from smartsan.cli.main import app
from smartsan.model.web import WebSettings


def test_only_a_terminal_is_given_the_link(capsys, monkeypatch):
    offer_link("http://127.0.0.1:8080", "ss_secret")
    hint = capsys.readouterr()
    assert "smartsan dashboard" in hint.err
    assert "ss_secret" not in hint.err + hint.out
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    offer_link("http://127.0.0.1:8080", "ss_secret")
    assert capsys.readouterr() == ("", "Dashboard: http://127.0.0.1:8080/#token=ss_secret\n")


def test_the_command_prints_links_and_replaces_no_token_unasked(society):
    def run(*options):
        return CliRunner().invoke(app, ["dashboard", "--data", str(society.data), *options])

    def works(link):
        return society.http(link.strip().partition("/phone#token=")[2]).get("/v1/me").is_success

    assert run().stdout == f"{society.url}/#token={society.token}\n"
    assert run("--public-url", "https://example.org/city/").stdout.startswith(
        "https://example.org/city/#token="
    )
    first = run("--user", "linked").stdout
    assert "--new-token" in str(run("--user", "linked").exception)
    assert works(first)
    assert run("--token", first.strip().partition("=")[2]).stdout == first
    assert works(run("--user", "linked", "--new-token").stdout)
    assert not works(first)


def test_the_files_need_no_token_and_allow_no_other_site(society):
    anyone = society.http("")
    for path in ("/", "/phone", "/static/dashboard/main.js"):
        answer = anyone.get(path)
        assert answer.status_code == 200
        policy = answer.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert not any(word in policy for word in ("unsafe", "http", "*"))
        assert (
            anyone.get(path, headers={"If-None-Match": answer.headers["etag"]}).status_code == 304
        )
    for path in ("/static/..%2Fpages.py", "/static/map", "/static/%00", "/static/missing.js"):
        assert anyone.get(path).status_code == 404


def test_a_user_may_list_the_methods_but_not_see_the_map(society):
    user = society.http(society.client.put_user("curious"))
    assert user.get("/v1/map").status_code == 403
    listed = user.get("/v1/methods").json()
    tasks = {method["name"]: method["tasks"] for method in listed["items"]}
    assert "places" in tasks[listed["default"]]
    assert "oppcf" in listed["on_devices"]
    assert tasks["oppcf"] == ["contacts"]


@pytest.mark.parametrize(
    "address",
    [
        "https://tiles.example.org/{z}/{x}.png",
        "https://{s}.example.org/{z}/{x}/{y}.png",
        "https://example.org; script-src */{z}/{x}/{y}",
        "tiles.example.org/{z}/{x}/{y}.png",
    ],
)
def test_a_bad_tile_address_is_refused(address):
    with pytest.raises(ValidationError, match="write it like"):
        WebSettings(tiles=address)
