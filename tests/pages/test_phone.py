"""The phone page in Chromium."""

import pytest
from playwright.sync_api import expect

LAT, LON = -54.8, -68.3
PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
HERE = {"geolocation": {"latitude": LAT, "longitude": LON}, "permissions": ["geolocation"]}
PARSE = """async (texts) => {
    const { parsePosition } = await import("./static/common/text.js");
    return texts.map((text) => { try { return parsePosition(text) } catch { return null } });
}"""


def test_a_user_gets_a_recommendation_rates_it_and_sees_the_ranking_change(visit, society):
    client, user = society.client, "phone/ann"
    for number, (north, tag) in enumerate([(0, "mate"), (0.002, "wool"), (-0.0022, "mate")]):
        name = f"<u>Stall {number}</u>"
        client.put_object(
            f"phone-{number}", LAT + north, LON, name=name, category="stall", tags=[tag]
        )
    token = client.put_user(user)
    page = visit(f"{society.url}/phone#token={token}", **PHONE, **HERE)
    names = page.locator("#advice .what span")

    page.get_by_role("button", name="Share my position").click()
    page.get_by_label("Category").select_option("stall")
    expect(names).to_have_text([f"<u>Stall {number}</u>" for number in range(3)])
    assert client.get_user(user)["lat"] == LAT
    expect(page.locator("#advice .bars li").first).to_contain_text("away")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_label("Rate <u>Stall 0</u>").get_by_label("5 stars").dblclick()
    expect(names).to_have_text(["<u>Stall 2</u>", "<u>Stall 1</u>"])
    expect(page.locator(".moved")).to_have_text(["▲ 1", "▼ 1"])
    given = client.request("GET", "/v1/users/phone%2Fann/feedback")["items"]
    assert [(one["service"], one["rating"]) for one in given] == [("phone-0", 1)]

    client.delete_object("phone-1")
    expect(names).to_have_text(["<u>Stall 2</u>"])

    page.reload()
    page.get_by_text("Your ratings", exact=True).click()
    expect(page.locator("#ratings .lit")).to_have_count(5)
    page.get_by_label("Latitude, longitude").fill("-54,81; -68,31")
    with page.expect_response(lambda answer: "/position" in answer.url):
        page.keyboard.press("Enter")
    assert client.get_user(user)["lon"] == -68.31

    client.request("DELETE", "/v1/users/phone%2Fann/token")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0


def test_wrong_tokens_and_positions_are_refused_with_the_reason(visit, society):
    page = visit(f"{society.url}/phone#token=ss_nobody", **PHONE)
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    page.get_by_label("Your link or token").fill(f"{society.url}/#token={society.token}")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("admin's token")
    assert page.evaluate("localStorage.length") == 0

    good = ["47.8, 13.04", "47.8,13.04", " 47.8 13.04", "47,8 13,04", "47,8;13,04", "47,8, 13,04"]
    assert page.evaluate(PARSE, good) == [{"lat": 47.8, "lon": 13.04}] * len(good)
    assert page.evaluate(PARSE, ["47.8", "47,8,13", "north", ""]) == [None] * 4


def test_the_map_shows_a_town_across_the_date_line(visit, society):
    page = visit(f"{society.url}/phone", **PHONE)
    west, east, centre = page.evaluate(
        """async () => {
            const { Camera, project } = await import("./static/map/camera.js");
            const town = [{ lat: -17, lon: 179.99 }, { lat: -17, lon: -179.97 }];
            const camera = Object.assign(new Camera(), { width: 400, height: 400 });
            camera.fit(town.map(project), 20);
            return [...town.map((at) => camera.pixelOf(at).left), camera.positionAt(200, 200).lon];
        }"""
    )
    assert (west, east, centre) == pytest.approx((20, 380, -179.99))
