"""Routes for users: who they are, where they are, whom they trust, and what they did."""

import heapq
from typing import Annotated

from fastapi import APIRouter, Query, Response

from smartsan.agents.ontology import HISTORY, STANDING, History, Latest, Standing
from smartsan.model.base import Model, Unit
from smartsan.model.owners import user_owner
from smartsan.model.positions import Position
from smartsan.model.users import Trust, User
from smartsan.platform import names, ontology
from smartsan.platform.fipa import NOTHING, Failure
from smartsan.platform.ontology import (
    Accepted,
    Feedbacks,
    Move,
    Paging,
    Register,
    Registered,
    UserEntry,
    UserUpdate,
    Whose,
)
from smartsan.platform.records import GROUP, POSITION, PROFILE, USER
from smartsan.platform.view import View
from smartsan.web.front import Admin, Anyone, PathId

router = APIRouter(prefix="/v1", tags=["users"])


class Membership(Model):
    id: str
    topic: str | None


class UserDetails(User):
    lat: float | None
    lon: float | None
    profile: dict[str, float]
    groups: list[Membership]


class Users(Model):
    total: int
    items: list[UserDetails]


class TrustValue(Model):
    value: Unit


def details(view: View, user: User) -> UserDetails:
    position, profile = view[POSITION].get(user.id), view[PROFILE].get(user.id)
    groups = sorted(view.memberships.get(user_owner(user.id), ()))
    return UserDetails.model_construct(
        **user.__dict__,
        lat=position.lat if position else None,
        lon=position.lon if position else None,
        profile=profile.features if profile else user.interests,
        groups=[Membership(id=group, topic=view[GROUP][group].topic) for group in groups],
    )


@router.get("/users")
async def list_users(page: Annotated[Paging, Query()], caller: Admin) -> Users:
    users = caller.view[USER]
    ids = heapq.nsmallest(page.offset + page.limit, users)[page.offset :]
    return Users(total=len(users), items=[details(caller.view, users[key]) for key in ids])


@router.put(
    "/users/{id}", response_model_exclude_unset=True, responses={201: {"model": Registered}}
)
async def put_user(id: PathId, body: UserUpdate, caller: Anyone, response: Response) -> Registered:
    """Add a user, or change the fields that are given. The first answer holds their token."""
    user = UserEntry(id=id, **body.model_dump(exclude_unset=True))
    answer = await caller.ask(names.AMS, ontology.AMS_REGISTER, Register(user=user))
    response.status_code = 201 if answer.created else 200
    return answer


@router.get("/users/{id}")
async def get_user(id: PathId, caller: Anyone) -> UserDetails:
    caller.must_be(user_owner(id))
    if id not in caller.view[USER]:
        raise Failure("not-found", f"there is no user {id!r}")
    return details(caller.view, caller.view[USER][id])


@router.delete("/users/{id}", status_code=204)
async def delete_user(id: PathId, caller: Anyone) -> None:
    """Erase a user and everything that is stored about them."""
    await caller.ask(names.AMS, ontology.AMS_DEREGISTER, Whose(owner=user_owner(id)))


@router.put("/users/{id}/position", status_code=204)
async def put_position(id: PathId, body: Position, caller: Anyone) -> None:
    """A position that is older than the known one changes nothing."""
    await caller.ask(names.DF, ontology.MOVE, Move(user=id, **body.__dict__))


@router.put("/users/{id}/trust/{other}", status_code=204)
async def put_trust(id: PathId, other: PathId, body: TrustValue, caller: Anyone) -> None:
    await caller.ask(names.DF, ontology.TRUST, Trust(user=id, other=other, value=body.value))


@router.get("/users/{id}/standing")
async def user_standing(id: PathId, caller: Anyone) -> Standing:
    """Their reputation, whom they trust, and the ratings of the services that they provide."""
    caller.must_be(user_owner(id))
    return await caller.ask(names.social(user_owner(id)), STANDING, NOTHING)


@router.get("/users/{id}/feedback", response_model_exclude_unset=True)
async def user_feedback(id: PathId, latest: Annotated[Latest, Query()], caller: Anyone) -> History:
    """Their latest visits and ratings, oldest first and without their ids."""
    caller.must_be(user_owner(id))
    return await caller.ask(names.recommender(id), HISTORY, latest)


@router.post("/feedback")
async def post_feedback(feedback: Feedbacks, caller: Anyone) -> Accepted:
    """Visits and ratings, all or nothing. Give each an `id`, and it is safe to send again."""
    return await caller.ask(names.DF, ontology.FEEDBACK, feedback)
