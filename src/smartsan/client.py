"""The HTTP API in a few typed calls."""

import json
import os
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import httpx
import orjson
from pydantic_core import to_jsonable_python

from smartsan.model.errors import InputError, SocietyError
from smartsan.model.feedback import Feedback
from smartsan.model.recommendations import Recommendation
from smartsan.model.services import CityObject

DEFAULT_URL = "http://127.0.0.1:8080"
Json = dict[str, Any]


def segment(name: str) -> str:
    """An id as one part of a path."""
    return quote(str(name), safe="").replace(".", "%2E")


class Client:
    """Finds the society through `url` and `token`, else `SMARTSAN_URL` and `SMARTSAN_TOKEN`, else
    its data folder. While the society is starting or busy, a call is tried for `patience` seconds.

    A refusal raises `SocietyError`.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        data: str | Path | None = None,
        patience: float = 20.0,
    ) -> None:
        folder = Path(data or os.environ.get("SMARTSAN_DATA", ".smartsan"))
        self.url = url or os.environ.get("SMARTSAN_URL") or _read(folder / "url") or DEFAULT_URL
        try:
            address = httpx.URL(self.url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise InputError(f"the society's address must look like {DEFAULT_URL}")
        local = address.host in ("127.0.0.1", "localhost", "::1")
        found = token or os.environ.get("SMARTSAN_TOKEN")
        if not found and not local and self.url != _read(folder / "url"):
            raise InputError(f"{self.url} needs a token: give --token or SMARTSAN_TOKEN")
        found = found or _read(folder / "admin-token")
        if not found:
            raise InputError(
                f"no society has run in {folder}; start one with `smartsan up`, or give its folder"
                " (--data), or its address and a token (SMARTSAN_URL, SMARTSAN_TOKEN)"
            )
        if not (found.isascii() and found.strip().isprintable()):
            raise InputError("the token holds characters that no token has")
        self.token, self.patience = found.strip(), patience
        self.http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"},
            timeout=60,
            verify=address.scheme == "https",  # loading certificates is most of the start-up
            trust_env=not local,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()

    def request(self, method: str, path: str, body: Any = None, /, **query: Any) -> Any:
        """Any route. The answer's JSON, or None if it has none."""
        content = body if body is None or isinstance(body, bytes) else _json(body)
        params = {key: value for key, value in query.items() if value is not None}
        started, tried = time.monotonic(), False
        while True:
            patience = self.patience
            try:
                response = self.http.request(method, path, content=content, params=params)
                if response.is_success:
                    return orjson.loads(response.content) if response.content else None
                if tried and (method, response.status_code) == ("DELETE", 404):
                    return None  # the earlier try went through
                error = _refusal(response)
            except httpx.TransportError as cause:
                error = SocietyError(503, f"no society answers at {self.url}: {cause}")
                patience = min(patience, 2) if isinstance(cause, httpx.ConnectError) else patience
            if error.status not in (429, 503) or time.monotonic() - started >= patience:
                raise error
            tried = True
            time.sleep(0.25)

    def put_object(self, id: str, lat: float, lon: float, **fields: Any) -> str | None:
        """Add or replace an object. Returns its token the first time."""
        body = {"lat": lat, "lon": lon, **fields}
        token: str | None = self.request("PUT", f"/v1/objects/{segment(id)}", body).get("token")
        return token

    def patch_object(self, id: str, **fields: Any) -> CityObject:
        """Change `lat` and `lon`, `state`, `name` or `lease_s`, and renew the lease."""
        return CityObject(**self.request("PATCH", f"/v1/objects/{segment(id)}", fields))

    def inject(self, objects: Iterable[CityObject | Mapping[str, Any]]) -> dict[str, int]:
        """Add or replace many, all or nothing. Counts the created, updated and unchanged."""
        body = [
            one.model_dump(mode="json", exclude_unset=True) if isinstance(one, CityObject) else one
            for one in objects
        ]
        return dict(self.request("POST", "/v1/objects", body))

    def get_object(self, id: str) -> CityObject:
        return CityObject(**self.request("GET", f"/v1/objects/{segment(id)}"))

    def objects(self, **search: Any) -> Json:
        """`{total, items}`, by `lat`, `lon`, `radius_m`, `category`, `tag`, `limit`, `offset`."""
        return dict(self.request("GET", "/v1/objects", **search))

    def delete_object(self, id: str) -> None:
        self.request("DELETE", f"/v1/objects/{segment(id)}")

    def put_user(self, id: str, **fields: Any) -> str | None:
        """Add a user, or change the given fields. Returns their token the first time."""
        token: str | None = self.request("PUT", f"/v1/users/{segment(id)}", fields).get("token")
        return token

    def get_user(self, id: str) -> Json:
        return dict(self.request("GET", f"/v1/users/{segment(id)}"))

    def delete_user(self, id: str) -> None:
        self.request("DELETE", f"/v1/users/{segment(id)}")

    def move(
        self, user: str, lat: float, lon: float, time: datetime | str | float | None = None
    ) -> None:
        body = {"lat": lat, "lon": lon, "time": time}
        self.request("PUT", f"/v1/users/{segment(user)}/position", body)

    def trust(self, user: str, other: str, value: float) -> None:
        self.request("PUT", f"/v1/users/{segment(user)}/trust/{segment(other)}", {"value": value})

    def contact(
        self, user: str, other: str | None = None, thing: str | None = None, seconds: float = 20
    ) -> None:
        """Report that `user`'s device was near another user's, or near an object."""
        contact = {"user": user, "other": other, "object": thing, "seconds": seconds}
        self.request("POST", "/v1/contacts", [contact])

    def feedback(self, feedback: Iterable[Feedback | Mapping[str, Any]]) -> dict[str, int]:
        """Those without an id get one here, so that trying again cannot count them twice."""
        given = (one.model_dump() if isinstance(one, Feedback) else one for one in feedback)
        body = [{**one, "id": _or_new(one.get("id"))} for one in given]
        return dict(self.request("POST", "/v1/feedback", body))

    def rate(self, user: str, service: str, rating: float | None = None) -> None:
        """Without a rating it is a visit."""
        self.feedback([{"user": user, "service": service, "rating": rating}])

    def recommend(self, user: str, **wish: Any) -> list[Recommendation]:
        """By `n`, `offset`, `lat`, `lon`, `category`, `method`, `include_visited`."""
        answer = self.request("GET", f"/v1/users/{segment(user)}/recommendations", **wish)
        return [Recommendation(**item) for item in answer["items"]]

    def groups(self) -> list[Json]:
        return list(self.request("GET", "/v1/groups")["items"])

    def status(self) -> Json:
        return dict(self.request("GET", "/v1/status"))

    def events(self, **filters: Any) -> Iterator[Json]:
        """Events as they happen, by `messages`, `agent`, `conversation`."""
        params = {key: value for key, value in filters.items() if value}
        try:
            with self.http.stream("GET", "/v1/events", params=params) as response:
                if not response.is_success:
                    response.read()
                    raise _refusal(response)
                rest = b""
                for chunk in response.iter_bytes():
                    *lines, rest = (rest + chunk).split(b"\n")
                    yield from (orjson.loads(x[6:]) for x in lines if x.startswith(b"data: "))
        except httpx.TransportError as cause:
            raise SocietyError(503, f"no society answers at {self.url}: {cause}") from None


def _or_new(given: object) -> object:
    return secrets.token_hex(10) if given is None else given


def _json(body: Any) -> bytes:
    """NaN is refused."""
    try:
        return json.dumps(body, allow_nan=False, default=_plain).encode()
    except (ValueError, TypeError) as error:
        raise InputError(f"this cannot be sent as JSON: {error}") from None


def _plain(value: Any) -> Any:
    """Times, sets and models, and the numbers and arrays of NumPy and pandas."""
    if isinstance(value, datetime) and value.tzinfo is None:
        raise ValueError(f"{value} has no time zone; use datetime.now(UTC) or astimezone()")
    return value.tolist() if hasattr(value, "tolist") else to_jsonable_python(value)


def _read(file: Path) -> str | None:
    try:
        return file.read_text().strip()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None


def _refusal(response: httpx.Response) -> SocietyError:
    try:
        return SocietyError(response.status_code, response.json()["detail"])
    except (ValueError, KeyError, TypeError):
        return SocietyError(response.status_code, f"{response.url} answered {response.status_code}")
