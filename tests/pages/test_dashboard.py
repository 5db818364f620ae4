"""The dashboard in Chromium, on a small simulated city that stands still."""

import re

import pytest
from playwright.sync_api import expect

from live import Society
from servers import wait_until
from smartsan.client import segment

MARKUP = '<img src=x onerror="document.title=1"><b>&amp;'
TILES = "http://127.0.0.1:9/tiles/"  # never dialled: the browser's requests are answered below
SCENARIO = f"""
[city]
people = 8
places = 12
[web]
tiles = "{TILES}{{z}}/{{x}}/{{y}}.png"
attribution = "<i>Tile credit</i>"
"""
TILE = '<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256"/>'
KNOWS = """async (id) => (await import("./static/dashboard/main.js")).app.city.people.has(id)"""
WHERE = """async (id) => {
    const { app } = await import("./static/dashboard/main.js");
    app.map.draw(performance.now());
    const { left, top } = app.city.objects.get(id);
    return { x: left, y: top };
}"""


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    (folder / "city.toml").write_text(SCENARIO)
    with Society(folder / "data", folder / "city.toml") as society:
        wait_until(lambda: society.client.status()["speed"], "the city's clock")
        society.client.request("PUT", "/v1/pace", {"speed": 0})
        yield society


@pytest.fixture
def page(visit, city):
    page = visit(f"{city.url}/", viewport={"width": 1100, "height": 640})
    page.asked = []
    page.on("request", lambda request: page.asked.append(request.url))
    page.route(f"{TILES}**", lambda route: route.fulfill(body=TILE, content_type="image/svg+xml"))
    page.goto(f"{city.url}/#token={city.token}")
    expect(page.locator("#activity")).not_to_have_attribute("aria-busy", "true")
    expect(page.locator("#layers")).to_contain_text("people")
    return page


def add_person(page, city, user, **fields):
    city.client.put_user(user, **fields)
    wait_until(lambda: page.evaluate(KNOWS, user), "the page to hear of them")


def shows_advice(page, city, method):
    items = city.client.recommend("person-1", n=5, method=method)
    shown = page.locator(".what > :first-child").all_text_contents()
    return items and shown == [item.name for item in items]


def find(page, name):
    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()
    page.keyboard.type(name)
    page.keyboard.press("Enter")


def test_the_admin_looks_at_the_city_and_changes_it(page, city):
    assert city.token not in page.url
    details = page.locator("#details")

    find(page, "person-1")
    wait_until(lambda: shows_advice(page, city, "default"), "the default's list")
    expect(details.locator(".advice .bar").first).to_be_visible()
    details.get_by_label("Method").select_option("nearest")
    wait_until(lambda: shows_advice(page, city, "nearest"), "another method's list")
    page.keyboard.press("Escape")

    canvas = page.locator("canvas")
    canvas.click(position={"x": 30, "y": 200})
    details.get_by_label("Name").fill("Café Nuevo")
    page.keyboard.press("Enter")
    token = details.get_by_label("Its token").input_value()
    assert city.http(token).get("/v1/me").json() == {"kind": "object", "id": "café-nuevo"}
    assert page.evaluate(WHERE, "café-nuevo") == pytest.approx({"x": 30, "y": 200}, abs=2)

    page.get_by_label("Close", exact=True).click()
    page.get_by_role("button", name="Add object").click()
    details.get_by_label("Name").fill("Usurper")
    details.get_by_label("Id", exact=True).fill("café-nuevo")
    page.keyboard.press("Enter")
    expect(details.get_by_role("alert")).to_contain_text("already")
    assert city.client.get_object("café-nuevo").name == "Café Nuevo"

    city.client.rate("person-2", "café-nuevo", 0.75)
    canvas.click(position={"x": 30, "y": 200})
    expect(details).to_contain_text("0.75 from 1 rating")
    expect(details).to_contain_text("No community has formed")
    details.get_by_role("button", name="busy").click()
    expect(details.get_by_role("button", pressed=True)).to_have_text("busy")

    details.get_by_label("Announcement").fill("Free cake")
    page.keyboard.press("Enter")
    expect(page.locator("#spread")).to_contain_text("Flooding")
    reached = city.client.request("GET", "/v1/announcements")["items"][0]["diffusion"]["reached"]
    expect(page.locator("#spread")).to_contain_text(f"Reached {reached} of")

    add_person(page, city, "ann")
    add_person(page, city, "bob")
    city.client.request("POST", "/v1/contacts", [{"user": "ann", "other": "bob"}])
    expect(page.locator("[data-count=contacts]")).to_have_text(re.compile("^[1-9]"))
    city.client.delete_object("café-nuevo")
    expect(details).to_be_empty()

    page.get_by_label("Speed").select_option("1")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    assert city.client.status()["speed"] == 1
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    assert city.client.status()["speed"] == 0

    page.get_by_role("link", name="Health").click()
    expect(page.locator("#hosts .state")).to_have_text(["ready"] * 3)
    assert any(url.startswith(TILES) for url in page.asked)
    assert all(url.startswith((city.url, TILES)) for url in page.asked)
    assert not any(city.token in url.partition("#")[0] for url in page.asked)


def test_markup_stays_text_and_the_keyboard_reaches_the_messages(page, city):
    user, place = "a/<b>?#", city.client.objects(limit=1)["items"][0]
    city.client.put_object("<hr>", place["lat"], place["lon"], name=MARKUP, category=MARKUP)
    at = {"lat": place["lat"], "lon": place["lon"]}
    add_person(page, city, user, name=f"Ms {MARKUP}", interests=[MARKUP], **at)
    expect(page.locator("#activity")).to_contain_text(MARKUP)
    expect(page.locator(".map-foot")).to_contain_text("<i>Tile credit</i>")

    page.locator("canvas").focus()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    expect(page.locator("#details h2")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("canvas")).to_be_focused()

    find(page, "ms <img")
    expect(page.locator("#details h2")).to_have_text(f"Ms {MARKUP}")
    expect(page.locator("#details .advice")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Watch messages").press("Enter")
    expect(page.locator("#diagram")).not_to_contain_text("Connecting")
    city.client.rate(user, "<hr>", 1)
    answer = page.get_by_label(f"recommender/{user} to front@platform: inform history").last
    history = f"/v1/users/{segment(user)}/feedback"
    wait_until(lambda: city.client.request("GET", history) and answer.count(), "the answer")
    answer.press("Enter")
    expect(page.locator("#message pre")).to_contain_text("<hr>")
    page.get_by_role("button", name="Only this conversation").press("Enter")
    expect(page.locator(".arrow")).to_have_text(["query-ref history", "inform history"])
    answer.press("ArrowUp")
    expect(page.locator("#message h2")).to_have_text("query-ref history")
    assert page.locator("img[src=x], hr").count() == 0

    page.set_viewport_size({"width": 360, "height": 640})
    for view in ("Map", "Messages", "Health"):
        page.get_by_role("link", name=view).click()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
