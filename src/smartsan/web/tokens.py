"""Routes that rotate and revoke tokens."""

from fastapi import APIRouter

from smartsan.model.base import Model
from smartsan.model.owners import object_owner, user_owner
from smartsan.platform import names
from smartsan.platform.fipa import ADMIN
from smartsan.platform.ontology import AMS_MODIFY, Token, TokenChange
from smartsan.web.front import Admin, Anyone, PathId

router = APIRouter(prefix="/v1", tags=["tokens"])


class Me(Model):
    kind: str
    id: str | None


@router.get("/me")
async def me(caller: Anyone) -> Me:
    """Whose token this is: the admin's, a user's or an object's."""
    kind, _, name = caller.principal.partition(":")
    return Me(kind=kind, id=name or None)


@router.post("/users/{id}/token")
async def rotate_user_token(id: PathId, caller: Anyone) -> Token:
    """A new token. The old one stops working at once."""
    return await caller.ask(
        names.AMS, AMS_MODIFY, TokenChange(owner=user_owner(id), token="rotate")
    )


@router.delete("/users/{id}/token", status_code=204)
async def revoke_user_token(id: PathId, caller: Anyone) -> None:
    await caller.ask(names.AMS, AMS_MODIFY, TokenChange(owner=user_owner(id), token="revoke"))


@router.post("/objects/{id}/token")
async def rotate_object_token(id: PathId, caller: Anyone) -> Token:
    """A new token. The old one stops working at once."""
    change = TokenChange(owner=object_owner(id), token="rotate")
    return await caller.ask(names.AMS, AMS_MODIFY, change)


@router.delete("/objects/{id}/token", status_code=204)
async def revoke_object_token(id: PathId, caller: Anyone) -> None:
    await caller.ask(names.AMS, AMS_MODIFY, TokenChange(owner=object_owner(id), token="revoke"))


@router.post("/admin/token")
async def rotate_admin_token(caller: Admin) -> Token:
    """A new admin token, which also replaces the one in the data folder."""
    return await caller.ask(names.AMS, AMS_MODIFY, TokenChange(owner=ADMIN, token="rotate"))
