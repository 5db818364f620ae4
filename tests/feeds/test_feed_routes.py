import gzip
from concurrent.futures import ThreadPoolExecutor

from servers import wait_until
from smartsan.formats.objects import Feed


def entity(name, /, **attributes):
    wrapped = {key: {"type": "Text", "value": v, "metadata": {}} for key, v in attributes.items()}
    return {"id": name, "type": "OffStreetParking", **wrapped}


def notify(http, *entities):
    return http.post("/v1/ngsi/notify", json={"subscriptionId": "5f", "data": entities})


def test_orion_notifications_add_and_update(society):
    http, where = society.http(), {"type": "Point", "coordinates": [18.42, -33.92]}
    full = entity("garage", name="Garage", location=where, category=["underground"])
    assert notify(http, full).json()["created"] == 1
    answer = notify(http, entity("garage", availableSpotNumber=0), entity("unseen", status="open"))
    assert answer.json()["updated"] == 1
    assert "item 2: no location" in answer.json()["skipped"][0]
    garage = society.client.get_object("garage")
    assert (garage.name, garage.lat, garage.state) == ("Garage", -33.92, "busy")
    assert (garage.category, garage.tags) == ("off_street_parking", ("underground",))
    assert notify(http, entity("unseen", status="open")).status_code == 422


def test_a_notification_brings_back_an_entity_whose_lease_ran_out(society):
    http = society.http()
    society.client.put_object("quiet", -33.9, 18.4, name="Quiet", lease_s=0.1)
    society.wait_for("lease_expired", owner="object:quiet")
    assert notify(http, entity("quiet", status="full", lease_s=3600)).json()["created"] == 1
    quiet = society.client.get_object("quiet")
    assert (quiet.name, quiet.state) == ("Quiet", "busy")


def test_updates_that_arrive_together_all_hold(society):
    society.client.put_object("lot", -33.9, 18.4)
    changes = [{"name": "Lot"}, {"status": "closed"}, {"location": "-33.8, 18.5"}, {"tags": "a"}]
    with society.http() as http, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda change: notify(http, entity("lot", **change)), changes))
    lot = society.client.get_object("lot")
    assert (lot.name, lot.state, lot.lat, lot.tags) == ("Lot", "closed", -33.8, ("a",))


def test_an_ngsi_ld_notification(society):
    location = {"type": "GeoProperty", "value": {"type": "Point", "coordinates": [18.4, -33.9]}}
    data = [{"id": "urn:ngsi-ld:Beach:1", "type": "Beach", "location": location}]
    answer = society.http().post(
        "/v1/ngsi/notify?subscriptionId=urn:ngsi-ld:Subscription:1&lease_s=3600",
        json={"id": "urn:ngsi-ld:Notification:1", "type": "Notification", "data": data},
        headers={"Content-Type": "application/ld+json"},
    )
    assert answer.status_code == 200, answer.text
    assert society.client.get_object("urn:ngsi-ld:Beach:1").lease_s == 3600


def test_a_posted_document_is_all_or_nothing(society):
    http, table = society.http(), "Nr;N;E\n1;-33,91;18,41\n2;north;18,42\n"
    options = {"id_column": "Nr", "lat_column": "N", "lon_column": "E", "prefix": "post-"}
    options |= {"category": "posted"}
    refused = http.post("/v1/feeds", content=table, params=options)
    assert (refused.status_code, "line 3: lat" in refused.json()["detail"]) == (422, True)
    assert society.client.objects(category="posted")["total"] == 0
    taken = http.post("/v1/feeds", content=table, params=options | {"skip_bad": True}).json()
    assert (taken["created"], len(taken["skipped"])) == (1, 1)
    assert society.client.get_object("post-1").lat == -33.91


def test_a_posted_document_may_be_gzipped_but_not_a_form(society):
    http, table = society.http(), b"id,lat,lon\npacked,-33.9,18.4\n"
    assert "--data-binary" in http.post("/v1/feeds", files={"file": table}).json()["detail"]
    assert http.post("/v1/feeds", content=gzip.compress(table)).json()["created"] == 1
    large = http.post("/v1/feeds", content=gzip.compress(table + b"\n" * 32_000_000))
    assert "limit of 32 MB" in large.json()["detail"]


def test_exports(society):
    client = society.client
    fields = {"name": "Zoo", "category": "zoo", "tags": ["apes"], "opening_hours": "24/7"}
    client.put_object("node/9", -12.05, -77.04, services=[{"id": "zoo-tour"}], **fields)
    token = client.put_user("exporter", lat=-12.05, lon=-77.04, interests=["zoo"])

    feed = Feed()
    feed.read(society.http().get("/v1/objects.geojson").text, "export")
    assert feed.objects["node/9"] == client.get_object("node/9")

    own = society.http(token)
    [best] = own.get("/v1/users/exporter/recommendations.geojson?n=1").json()["features"]
    assert (best["id"], best["geometry"]["coordinates"]) == ("zoo-tour", [-77.04, -12.05])
    assert best["properties"]["reasons"]
    assert own.get("/v1/groups.geojson").status_code == 403

    wait_until(lambda: any("user:exporter" in g["members"] for g in client.groups()), "a group")
    groups = society.http().get("/v1/groups.geojson").json()["features"]
    assert any("user:exporter" in group["properties"]["members"] for group in groups)
