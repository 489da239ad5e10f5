"""Who is looking: signing in and out, and the guards against other sites."""

import hmac
import re
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Request, Response

from handbell import tenant_names
from handbell.explaining.reasons import Reader
from handbell.http.inputs import TheService
from handbell.http.key_checks import check_key
from handbell.http.scopes import admit, needs
from handbell.pages import inputs
from handbell.pages.inputs import Form
from handbell.pages.responses import page, redirect
from notices.errors import Forbidden, NotFound
from notices.request import DEFAULT_TENANT
from notices.scope import Scope
from storage.access import keys, sessions
from storage.access.keys import Key

routes = APIRouter()

COOKIE = "handbell_session"
# Browsers take //host and /\host for another site.
_OWN_PATH = re.compile(r"/[a-z][!-~]*")


class SignedOut(Exception):
    pass


class Viewer(NamedTuple):
    key_id: str
    tenant: str | None
    form_token: str
    scopes: frozenset[Scope]

    @property
    def is_operator(self) -> bool:
        return self.tenant is None

    @property
    def reader(self) -> Reader:
        return Reader.OPERATOR if self.is_operator else Reader.TENANT

    @property
    def can_operate(self) -> bool:
        return self.is_operator and Scope.OPERATE in self.scopes


def tenant_asked_for(viewer: Viewer, typed: str) -> str:
    """A link to another tenant's batch or person must not show the viewer's own of that name."""
    tenant = tenant_names.meant(inputs.name("tenant", typed) or viewer.tenant or DEFAULT_TENANT)
    if viewer.tenant not in (None, tenant):
        raise NotFound("this link is for another tenant, which your key cannot see")
    return tenant


async def refuse_other_sites(request: Request, service: TheService) -> None:
    """Browsers say where a form came from. This guards signing in and out, which take no token."""
    if request.method != "POST":
        return
    if site := request.headers.get("sec-fetch-site"):
        is_ours = site in ("same-origin", "none")
    elif origin := request.headers.get("origin"):
        public = urlsplit(service.settings.http.public_url or "").netloc
        host = origin.partition("://")[2]
        is_ours = bool(host) and host in (request.headers.get("host"), public)
    else:
        is_ours = True  # Not a browser.
    if not is_ours:
        raise Forbidden("that form came from another site, so nothing was done")


async def _viewer(request: Request) -> Viewer:
    secret = request.cookies.get(COOKIE)
    if not secret or not (key := await check_key(request, sessions.key_of, secret)):
        raise SignedOut
    token = hmac.new(secret.encode(), b"form", "sha256").hexdigest()
    scopes = frozenset(filter(key.may, Scope))
    viewer = request.state.viewer = Viewer(key.id, key.tenant, token, scopes)
    admit(request, key)
    return viewer


Anyone = Annotated[Viewer, Depends(_viewer)]


async def _operator(viewer: Anyone) -> Viewer:
    if not viewer.is_operator:
        raise Forbidden("only an operator can do that")
    return viewer


Operator = Annotated[Viewer, Depends(_operator)]


async def _own_form(viewer: Anyone, form: Form) -> None:
    if not hmac.compare_digest(form.get("token", "").encode(), viewer.form_token.encode()):
        raise Forbidden("that form is not from this session; open its page again")


OWN_FORM = [Depends(_own_form)]


@routes.get("/sign-in")
def sign_in_form(request: Request, next: str = "/") -> Response:
    return page(request, "sign_in", next=next, refused=False)


async def _typed_key(request: Request, form: Form) -> Key | None:
    return await check_key(request, keys.authenticate, form.get("key", "").strip())


@routes.post("/sign-in")
@needs(Scope.READ)
def sign_in(
    request: Request,
    form: Form,
    key: Annotated[Key | None, Depends(_typed_key)],
    service: TheService,
) -> Response:
    next = form.get("next", "/")
    if key is None:
        return page(request, "sign_in", 401, next=next, refused=True)
    admit(request, key)  # Every page shows history, so only a key that may read gets a session.
    response = redirect(next if _OWN_PATH.fullmatch(next) else "/")
    if earlier := request.cookies.get(COOKIE):
        if (in_use := sessions.key_of(earlier)) and in_use.id == key.id:
            return response  # A new session would spoil the forms that other tabs have open.
        sessions.end(earlier)
    public_url = service.settings.http.public_url or ""
    response.set_cookie(
        COOKIE,
        sessions.begin(key),
        max_age=sessions.LIFETIME_SECONDS,
        httponly=True,
        samesite="lax",  # With strict, a link from a ticket or an alert would look signed out.
        secure=request.scope["scheme"] == "https" or public_url.startswith("https:"),
    )
    return response


@routes.post("/sign-out")
@needs(Scope.READ)
def sign_out(request: Request) -> Response:
    """It works from any tab, also one that was opened in an earlier session."""
    sessions.end(request.cookies.get(COOKIE, ""))
    response = redirect("/")
    response.delete_cookie(COOKIE)
    return response
