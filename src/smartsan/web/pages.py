"""The dashboard and the phone page. Their files hold no data, so they need no token."""

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

from smartsan.web import city_map, methods

FILES = StaticFiles(packages=[("smartsan.web", "static")])
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; img-src 'self'"
)

router = APIRouter()
router.include_router(city_map.router)
router.include_router(methods.router)


@router.get("/", include_in_schema=False)
async def dashboard(request: Request) -> Response:
    return await static_file("dashboard.html", request)


@router.get("/phone", include_in_schema=False)
async def phone(request: Request) -> Response:
    return await static_file("phone.html", request)


@router.get("/static/{name:path}", include_in_schema=False)
async def static_file(name: str, request: Request) -> Response:
    response = await FILES.get_response(name, request.scope)
    tile_server = request.app.state.front.scenario.web.tile_server()
    response.headers.update(
        {
            "Content-Security-Policy": f"{POLICY} {tile_server}".strip(),
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "strict-origin",
            "Cache-Control": "no-cache",
        }
    )
    return response
