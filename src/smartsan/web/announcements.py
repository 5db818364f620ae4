"""Routes for announcements, which travel by word of mouth between social agents."""

from fastapi import APIRouter

from smartsan.agents.influence import ANNOUNCE, INFLUENCE, REPORT, REPORTS, WITHDRAW
from smartsan.agents.word_of_mouth import INBOX
from smartsan.model.announcements import AnnouncementFields, Inbox, Report, Reports
from smartsan.model.owners import user_owner
from smartsan.platform import names
from smartsan.platform.fipa import NOTHING
from smartsan.platform.ontology import Named
from smartsan.web.front import Anyone, PathId

router = APIRouter(prefix="/v1", tags=["announcements"])


@router.post("/announcements", status_code=201)
async def announce(body: AnnouncementFields, caller: Anyone) -> Report:
    """For the admin, or the object that offers the service. The seeds have it on return."""
    return await caller.ask(INFLUENCE, ANNOUNCE, body)


@router.get("/announcements")
async def list_announcements(caller: Anyone) -> Reports:
    """The newest 100. An object sees its own."""
    return await caller.ask(INFLUENCE, REPORTS, NOTHING)


@router.get("/announcements/{id}")
async def get_announcement(id: PathId, caller: Anyone) -> Report:
    """How far it has gone, and how far flooding would go."""
    return await caller.ask(INFLUENCE, REPORT, Named(id=id))


@router.delete("/announcements/{id}", status_code=204)
async def withdraw_announcement(id: PathId, caller: Anyone) -> None:
    """It spreads no further, and leaves the recommendations of those who have it."""
    await caller.ask(INFLUENCE, WITHDRAW, Named(id=id))


@router.get("/users/{id}/announcements")
async def user_announcements(id: PathId, caller: Anyone) -> Inbox:
    """What has reached a user and still holds, the newest first."""
    caller.must_be(user_owner(id))
    return await caller.ask(names.social(user_owner(id)), INBOX, NOTHING)
