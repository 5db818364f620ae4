import time
from dataclasses import replace

import live
from small_cities import check_ins
from smartsan.evaluation.metrics import list_metrics
from smartsan.evaluation.places import evaluate_places, questions


def test_a_live_society_ranks_as_well_as_the_replay(tmp_path):
    """A live question is asked now, so the history is laid out to end now, 10 s a row."""
    data = check_ins()
    rows, start = questions(data), int(0.8 * len(data.visits))
    with live.Society(tmp_path, "--empty") as society:
        client, now = society.client, time.time()
        visits = [
            (u, p, now + 10 * min(0, row - start)) for row, (u, p, _) in enumerate(data.visits)
        ]
        client.inject(data.places.values())
        for user in dict.fromkeys(user for user, _, _ in visits):
            client.put_user(user)
        for one, other in data.friends:
            client.trust(one, other, 1)
            client.trust(other, one, 1)
        client.feedback({"user": u, "service": p, "time": t} for u, p, t in visits[:start])
        lists = []
        for row, (user, place, when) in list(enumerate(visits))[start:]:
            if row in rows:
                lists.append([item.id for item in client.recommend(user)])
            client.feedback([{"user": user, "service": place, "time": when}])
            client.move(user, data.places[place].lat, data.places[place].lon, when)

    users, truths = ([visits[row][column] for row in rows] for column in (0, 1))
    ndcg = list_metrics(lists, truths, users, dict.fromkeys(data.places, 1), 10)["ndcg"]
    replayed, popular = evaluate_places(replace(data, visits=visits), ["default", "popular"])
    assert ndcg > 0.85 * replayed.metrics["ndcg"] > 2 * popular.metrics["ndcg"]
