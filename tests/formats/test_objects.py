import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.formats.geometry import to_degrees
from smartsan.formats.hours import readable_hours
from smartsan.formats.objects import Feed, FeedOptions, read_objects
from smartsan.model.errors import InputError

POINT = {"type": "Point", "coordinates": [13.04, 47.8]}


def feed_of(*documents, known=(), **options):
    feed = Feed(FeedOptions(**options))
    for number, document in enumerate(documents, 1):
        feed.read(document if isinstance(document, str) else json.dumps(document), f"f{number}")
    feed.finish(known)
    return feed


def objects(*documents, **options):
    feed = feed_of(*documents, **options)
    assert feed.problems == []
    return list(feed.objects.values())


def collection(geometry, properties=None, crs=None, **more):
    feature = {"type": "Feature", "geometry": geometry, "properties": properties, **more}
    named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    return {"type": "FeatureCollection", "features": [feature], **named}


def test_salzburg(shared):
    sights = read_objects([shared / "data/salzburg/Tourism.geojson"])
    food = read_objects([shared / "data/salzburg/Restaurants.geojson"])
    assert (len(sights), len(food)) == (195, 747)
    assert sum(place.category == "museum" for place in sights) == 17
    assert sum(place.category == "restaurant" for place in food) == 326
    assert sum("italian" in place.tags for place in food) == 40
    assert sum(place.opening_hours is not None for place in food) >= 415


def test_fiware_examples(shared):
    folder = shared / "data/fiware"
    for name in ("example.json", "example-normalized.json", "example-normalized.jsonld"):
        [beach] = read_objects([folder / "PointOfInterest" / name])
        assert (beach.category, round(beach.lat, 1), round(beach.lon, 1)) == ("beach", 42.6, -8.8)
    with pytest.raises(InputError, match=r"example\.jsonld, line 43: not valid JSON"):
        read_objects([folder / "PointOfInterest/example.jsonld"])
    for path in sorted((folder / "Device").iterdir()):
        with pytest.raises(InputError, match="no location"):
            read_objects([path])
        [device] = read_objects([path], FeedOptions(at=(1, 2)))
        assert (device.category, device.lat, "temperature" in device.tags) == ("sensor", 1, True)


@pytest.mark.parametrize(
    "document",
    [
        "id,name,lat,lon,category\nk,Café,47.8,13.04,cafe\n",
        "Orte;Name;;\n\nID;Bezeichnung;Längengrad;Breitengrad;Kategorie\nk;Café;13,04;47,800;cafe",
        'id,name,"lat, lon",type\nk,Café,"47.8, 13.04",cafe\n',
        "id;name;Geo Point;type\nk;Café;47,8, 13,04;cafe\n",
        'id,name,lon_lat,type\nk,Café,"13.04,47.8",cafe\n',
        'id,name,Location,type\nk,Café,"1 Main St\n(47.8, 13.04)",cafe\n',
        "id,name,location,lat,lng,type\nk,Café,Old town,47.8,13.04,cafe\n",
        "X,Y,id,name,amenity,state\n13.04,47.8,k,Café,cafe,Texas\n",
        "WKT,id,name,amenity\nPOINT (13.04 47.8),k,Café,cafe\n",
        "id\tname\tlat\tlon\tkind\nk\tCafé\t47°48'0\"N\t13.04° E\tcafe\n",
        'id,name,coordinates,type\nk,Café,"13.04°E, 47.8°N",cafe\n',
        "id,name,position,type\nk,Café,13.04° E 47.8° N,cafe\n",
        "id,name,lat,lon,type\nk,Café,13.04°E,47.8°N,cafe\n",
        "id,name,the_geom,X_COORD,Y_COORD,type\nk,Café,POINT (13.04 47.8),987000,212000,cafe\n",
        [{"id": "k", "name": "Café", "lat": 47.8, "lon": "13.04", "type": "cafe"}],
        '[{"id": "k", "name": "Café", "lat": 47.8, "lon": 13.04, "type": "cafe", "tags": NaN}]',
        {
            "items": [
                {"id": "k", "title": "Café", "geo": {"lat": 47.8, "lng": 13.04}, "kind": "cafe"}
            ]
        },
        {
            "elements": [
                {"id": "k", "lat": 47.8, "lon": 13.04, "tags": {"name": "Café", "shop": "cafe"}}
            ]
        },
        collection(POINT, {"name": "Café", "amenity": "cafe"}, id="k"),
        collection(POINT, {"@id": "k", "name": "Café", "amenity": "cafe"}, "EPSG:4326"),
        {"id": "k", "type": "Cafe", "name": "Café", "location": POINT},
        {"id": "k", "type": "Cafe", "name": "Café", "Lat": 47.8, "Lon": 13.04, "category": "cafe"},
        {
            "id": "k",
            "type": "Cafe",
            "name": {"type": "Text", "value": "Café", "metadata": {}},
            "location": {"type": "geo:point", "value": "47.8, 13.04"},
        },
        {
            "id": "k",
            "type": "https://example.org/models/Cafe",
            "https://schema.org/name": {"type": "LanguageProperty", "languageMap": {"fr": "Café"}},
            "location": [{"type": "GeoProperty", "value": POINT, "datasetId": "urn:gps"}],
        },
    ],
)
def test_one_place_in_every_form(document):
    [cafe] = objects(document)
    assert (cafe.id, cafe.name, cafe.category, cafe.state) == ("k", "Café", "cafe", "open")
    assert (cafe.lat, cafe.lon) == pytest.approx((47.8, 13.04))


def test_an_area_gets_a_point_inside_it_and_a_line_its_middle():
    horseshoe = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3], [0, 0]]
    [area] = objects(collection({"type": "MultiPolygon", "coordinates": [[horseshoe]]}))
    assert 0 < area.lat < 1 or 0 < area.lon < 1 or 2 < area.lon < 3
    [line] = objects(collection({"type": "LineString", "coordinates": [[0, 1], [2, 1], [2, 3]]}))
    assert (line.lon, line.lat) == (2, 1)


@pytest.mark.parametrize(
    "geometry",
    [
        {"type": "LineString", "coordinates": [[179.9, -17], [-179.7, -17]]},
        "POLYGON ((179.9 -18, -179.7 -18, -179.7 -16, 179.9 -16, 179.9 -18))",
        {"paths": [[[179.9, -17], [-179.7, -17]]]},
        {"rings": [[[179.9, -18], [-179.7, -18], [-179.7, -16], [179.9, -16], [179.9, -18]]]},
        [{"lat": -17, "lon": 179.9}, {"lat": -17, "lon": -179.7}],
    ],
    ids=["GeoJSON", "WKT", "Esri line", "Esri area", "Overpass"],
)
def test_a_shape_across_the_date_line_stays_there(geometry):
    [place] = objects([{"name": "Reef", "geometry": geometry}])
    assert (place.lat, place.lon) == pytest.approx((-17, -179.9))


def test_minutes_end_at_sixty():
    assert "more than 60 minutes" in feed_of("lat,lon\n33°75'S,151°12'E\n").problems[0]


def test_a_projected_crs_is_converted_or_refused_by_name(monkeypatch):
    mercator = {"type": "Point", "coordinates": [1451606.16, 6073646.22]}
    named = collection(mercator, crs="urn:ogc:def:crs:EPSG::3857")
    table = "x;y\n1451606,16;6073646,22\n"
    for place in (*objects(named), *objects(table, crs="EPSG:3857")):
        assert (place.lat, place.lon) == pytest.approx((47.8, 13.04), abs=1e-5)
    assert "not degrees; name their CRS" in feed_of(table).problems[0]
    with pytest.raises(InputError, match=r"f1.*'EPSG:99999' is unknown"):
        feed_of(collection(mercator, crs="EPSG:99999"))
    to_degrees.cache_clear()
    monkeypatch.setitem(sys.modules, "pyproj", None)
    with pytest.raises(InputError, match="EPSG:3857 needs the gis extra"):
        feed_of(named)


def test_gbfs_status_updates_the_stations():
    name = [{"text": "Dock", "language": "en"}]
    stations = [{"station_id": n, "name": name, "lat": 47.8, "lon": 13.04} for n in "abcd"]
    status = [
        {"station_id": "a", "is_installed": True, "is_renting": True, "num_bikes_available": 3},
        {"station_id": "b", "is_installed": 1, "is_renting": 1, "num_bikes_available": 0},
        {"station_id": "c", "is_installed": True, "is_renting": False},
        {"station_id": "d", "is_installed": False},
    ]
    information, news = ({"ttl": 0, "data": {"stations": rows}} for rows in (stations, status))
    together = objects(news, information)
    assert [dock.state for dock in together] == ["open", "busy", "closed", "offline"]
    assert {(dock.name, dock.category) for dock in together} == {("Dock", "bicycle_rental")}
    assert objects(news, known=objects(information)) == together


def test_a_docked_vehicle_does_not_replace_its_station():
    dock = {"station_id": "dock", "lat": 45.5, "lon": -73.5}
    bikes = [dock | {"bike_id": "a", "is_reserved": True}, dock | {"vehicle_id": "b"}]
    found = objects({"data": {"stations": [dock]}}, {"data": {"bikes": bikes}})
    assert {one.id: one.state for one in found} == {"dock": "open", "a": "busy", "b": "open"}


@pytest.mark.parametrize(
    ("values", "state"),
    [
        ({"status": "active", "is_renting": 0}, "closed"),
        ({"status": "open", "availableSpotNumber": 0}, "busy"),
        ({"num_bikes_available": "0"}, "busy"),
        ({"status": "working", "availableBikeNumber": 0}, "busy"),
        ({"status": "Closed for renovation", "state": "ON"}, "closed"),
        ({"Status": "Not In Service"}, "offline"),
        ({"status": "Fermé"}, "closed"),
    ],
)
def test_the_worst_state_that_an_entry_gives_holds(values, state):
    assert objects([{"lat": 1, "lon": 2} | values])[0].state == state


def test_an_unknown_status_is_noted():
    notes = feed_of("id,lat,lon,status,state\na,1,2,Planned,Ohio\nb,1,2,,Ohio\n").notes
    assert notes == ["f1, line 2: the status 'Planned' is unknown, and not used"]


def test_headings_in_another_script_can_be_named():
    table = "名称,緯度,経度\n東京駅,35.68,139.76\n"
    with pytest.raises(InputError, match="--lat and --lon"):
        feed_of(table)
    [station] = objects(table, named={"name": "名称", "lat": "緯度", "lon": "経度"})
    assert (station.name, station.lat, station.lon) == ("東京駅", 35.68, 139.76)


def test_every_bad_row_is_named_and_the_rest_are_kept():
    rows = ["a,47.8,13.04", "b,47.81,13.05", "c,47.79,13.03", "d,13.04,47.8", "e,0,0", "f,x,13"]
    rows += ["g,,13", "a,47.9,13.1", "h,47,8,13,0", "i,47.8,13.04", "paris,48.86,2.35"]
    feed = feed_of("\n".join(["id,lat,lon", *rows]))
    assert list(feed.objects) == ["a", "b", "c", "i", "paris"]
    causes = dict(problem.removeprefix("f1, line ").split(": ", 1) for problem in feed.problems)
    expected = {"5": "swapped", "6": "ocean", "7": "lat: 'x'", "8": "no value for lat"}
    expected |= {"9": "line 2 has the id 'a' too", "10": "5 cells under 3 headings"}
    assert causes.keys() == expected.keys()
    assert all(words in causes[line] for line, words in expected.items())


def test_json_lines_name_the_bad_line():
    feed = feed_of('{"id": "a", "lat": 1, "lon": 2}\n\n{"id": \n{"id": "b", "lat": 1, "lon": 2}\n')
    assert list(feed.objects) == ["a", "b"]
    assert feed.problems[0].startswith("f1, line 3: not valid JSON")


def test_a_latitude_past_the_pole_suggests_a_swap():
    table = "id,lat,lon\na,-112.06,33.49\n"
    assert "--swap" in feed_of(table).problems[0]
    assert objects(table, swap=True)[0].lat == 33.49


def test_options_name_the_columns():
    named = {"id": "Nr", "lat": "n", "lon": "E", "name": "what"}
    [place] = objects("id,Nr,N,E,What\n1,k,47.8,13.04,Café\n", named=named, prefix="x-")
    assert (place.id, place.name, place.lat, place.lon) == ("x-k", "Café", 47.8, 13.04)
    pair = [{"id": "k", "location": [47.8, 13.04]}]
    with pytest.raises(InputError, match="no object has a value for 'nmae'"):
        feed_of(pair, named={"name": "nmae"})
    assert "--lat location.0" in feed_of(pair).problems[0]
    assert objects(pair, named={"lat": "location.0", "lon": "location.1"})[0].lat == 47.8


def test_made_ids_survive_sorting_and_do_not_collide_across_files():
    rows = ["Bench,47.8,13.04", "Bench,47.81,13.04", "Tap,47.8,13.04"]
    ids = {place.id for place in objects("\n".join(["name,lat,lon", *rows]))}
    assert len(ids) == 3
    assert {place.id for place in objects("\n".join(["name,lat,lon", *rows[::-1]]))} == ids
    layers = [collection(POINT, {"OBJECTID": 1, "name": name}, id=1) for name in ("Bench", "Tap")]
    assert {place.id for place in objects(*layers)} < ids
    assert len(objects("name,lat,lon,type\nMall,1,2,cafe\nMall,1,2,bank\nMall,1,2,bank\n")) == 2


def test_an_osm_node_and_way_with_one_number_stay_apart():
    table = "osm_id,osm_type,lat,lon\n5,node,1,2\n5,way,1,2\n"
    assert [place.id for place in objects(table)] == ["n5", "w5"]
    nodes = [{"lat": 1, "lon": 2}, {"lat": 3, "lon": 2}]
    way = {"type": "way", "id": 5, "bounds": {}, "geometry": nodes, "tags": {"leisure": "track"}}
    [track] = objects({"elements": [way]})
    assert (track.id, track.category, track.lat) == ("w5", "track", 2)


def test_unreadable_hours_keep_the_place():
    feed = feed_of("id,lat,lon,opening_hours\na,1,2,ask Maria\n")
    assert feed.objects["a"].opening_hours is None
    assert "line 2: cannot read the opening hours 'ask Maria'" in feed.notes[0]
    assert readable_hours("Di - Do: 9.30 – 17.00") == "Tu-Th 9:30-17:00"


def test_a_misspelt_state_is_not_taken_as_open():
    assert "is it 'closed'?" in feed_of("id,lat,lon,state\na,1,2,clsoed\n").problems[0]


@pytest.mark.parametrize("document", ["", "id,lat,lon\n", "[]", "[" * 5000, "<kml/>", "{'a': 1}"])
def test_a_file_with_nothing_to_read_is_refused(document):
    with pytest.raises(InputError, match=r"^f1"):
        feed_of(document)


KEYS = "id type lat lon name location geometry coordinates properties features value tags crs"
KEYS += " category services state lease_s opening_hours data geometries is_installed capacity"
LEAVES = [None, True, 1, 47.8, 1e999, 10**400, "", "1,2", "Point", "Polygon", "Feature", "POINT ("]
JSON = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=12,
)


@given(st.dictionaries(st.sampled_from(KEYS.split()), JSON), st.booleans())
def test_any_record_is_taken_or_named(record, placed):
    try:
        feed = feed_of([record | ({"lat": 1, "lon": 2} if placed else {})])
        assert len(feed.objects) + len(feed.problems) == 1
    except InputError as error:
        assert str(error).startswith("f1")
