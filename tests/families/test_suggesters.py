import pytest

from families.towns import tell, town, trust
from smartsan.methods.people.methods import PEOPLE_METHODS
from smartsan.methods.people.suggest import PeopleSuggester
from smartsan.methods.tags.methods import TAG_METHODS
from smartsan.methods.tags.suggest import TagSuggester
from smartsan.model.services import CityObject
from smartsan.model.users import User

each_method = pytest.mark.parametrize("method", PEOPLE_METHODS)


def society():
    """I trust Ann and Bob, who both trust Zoe. Shy did not agree to be suggested."""
    city = town("abc")
    for user in ("me", "shy", "ann", "bob", "cat", "dan", "zoe"):
        city.put_user(User(id=user, suggestible=user not in ("me", "shy")))
    for edge in [("me", "ann"), ("me", "bob"), ("ann", "zoe"), ("bob", "zoe"), ("ann", "shy")]:
        trust(city, *edge)
    return city


def ids(suggestions):
    return [person.id for person in suggestions]


@each_method
def test_only_willing_people_whom_the_user_has_not_judged_are_suggested(method):
    city = society()
    trust(city, "me", "dan", 0)
    found = PeopleSuggester(city).suggest("me", method=method)
    assert ids(found) == ["zoe", "cat"]
    assert found[0].reasons == ("you have 2 ties in common",)


@each_method
def test_visits_and_unwilling_people_move_nothing(method):
    plain, busy = society(), society()
    for city in (plain, busy):
        tell(city, "me", "ab", 1.0)
        trust(city, "me", "shy")
    tell(busy, "cat", "ab")
    tell(busy, "shy", "ab", 1.0)
    trust(busy, "shy", "cat")
    trust(busy, "dan", "shy")
    one, other = (PeopleSuggester(city).suggest("me", method=method) for city in (plain, busy))
    assert one == other


def test_shared_ratings_raise_a_stranger():
    city = society()
    for user in ("me", "dan"):
        tell(city, user, "a", 0.9)
    found = {person.id: person for person in PeopleSuggester(city).suggest("me")}
    assert found["dan"].score > found["cat"].score
    assert found["dan"].reasons == ("you both rated 1 service well",)


def test_new_trust_withdrawn_consent_and_erasure_count_at_once():
    city = society()
    for n in range(500):
        trust(city, "crowd", f"other{n}")
    suggester = PeopleSuggester(city)
    assert ids(suggester.suggest("me", 1)) == ["zoe"]
    trust(city, "bob", "dan")
    assert ids(suggester.suggest("me", 2)) == ["zoe", "dan"]
    city.put_user(User(id="ann"))
    city.erase_user("bob")
    city.put_user(User(id="cat"))
    found = suggester.suggest("me")
    assert sorted(ids(found)) == ["dan", "zoe"]
    assert {person.reasons for person in found} == {("open to new ties",)}


@each_method
def test_an_empty_city_suggests_nobody(method):
    assert PeopleSuggester(town()).suggest("me", method=method) == []


@pytest.mark.parametrize("method", TAG_METHODS)
def test_a_service_is_offered_the_tags_of_its_like(method):
    cafes = {f"c{n}": {"category": "cafe", "tags": ["WiFi", "vegan"][:n]} for n in range(3)}
    city = town(cafes)
    suggester = TagSuggester(city)
    assert [found.tag for found in suggester.suggest("c1", method=method)] == ["vegan"]
    city.put_object(CityObject(id="c2", lat=0, lon=0, category="cafe", tags=["cake"]))
    assert [found.tag for found in suggester.suggest("c1", method=method)] == ["cake"]


@pytest.mark.parametrize("method", TAG_METHODS)
def test_a_city_with_no_tags_suggests_none(method):
    assert TagSuggester(town("ab")).suggest("a", method=method) == []
