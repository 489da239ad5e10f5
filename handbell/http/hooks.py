"""Serves the routes that channels declare for their providers' reports."""

import hmac
from base64 import b64decode
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Request, Response

from actors.service import Service
from channels.catalog import DECLARATIONS
from channels.hook import Form, IncomingHook, PasswordHook, SignedHook, SignedRoute
from handbell.http.bodies import read_form, read_small_body
from handbell.http.document import describe_hook
from handbell.http.pacing import trust
from notices.channel import Channel
from notices.documents import is_storable
from notices.errors import Forbidden, NotFound, Refusal
from notices.ids import delivery_of
from reconcile import hearing, opt_outs, reports

# SNS sends the password only once it has been challenged for it.
_CHALLENGE = {"WWW-Authenticate": 'Basic realm="Handbell"'}

_Endpoint = Callable[[Request], Awaitable[Response | None]]


def routes(service: Service) -> APIRouter:
    """Reads each secret now. A hook that has none is there all the same, and refuses everyone."""
    router = APIRouter(tags=["hooks"])
    tables, public_url = service.settings.channels.given(), service.settings.http.public_url
    for channel, declared in DECLARATIONS.items():
        for hook in declared.hooks:
            secret = hook.secret(tables.get(channel), service.environment, public_url)
            if isinstance(hook, SignedHook):
                endpoint = _signed(hook, secret, service)
            elif isinstance(hook, IncomingHook):
                endpoint = _incoming(hook, secret, service, channel)
            else:
                endpoint = _behind_password(hook, secret, service, channel)
            router.add_api_route(hook.path, endpoint, methods=["POST"], **describe_hook(hook))
    return router


def _signed(hook: SignedHook, secret: str | None, service: Service) -> _Endpoint:
    async def endpoint(request: Request) -> None:
        report = hook.read(await _signed_fields(request, hook, secret, service))
        attempt = request.query_params.get("attempt", "")
        if report and is_storable(attempt):
            # It may have been purged. An error would only make the provider try again.
            with suppress(NotFound):
                id, settings = delivery_of(attempt), service.settings.delivery
                await to_thread.run_sync(reports.record, id, report, settings, attempt)

    return endpoint


def _incoming(
    hook: IncomingHook, secret: str | None, service: Service, channel: Channel
) -> _Endpoint:
    def take(fields: dict[str, str]) -> None:
        if keyword := hook.read(fields):
            opt_outs.take(keyword, channel)

    async def endpoint(request: Request) -> Response:
        await to_thread.run_sync(take, await _signed_fields(request, hook, secret, service))
        return Response(hook.answer, media_type=hook.answer_type)

    return endpoint


async def _signed_fields(
    request: Request, hook: SignedRoute, secret: str | None, service: Service
) -> dict[str, str]:
    """This takes no thread, so forged callbacks cannot keep real ones waiting for one."""
    with _counting_refusals(request):
        form = Form(
            hook.path,
            await read_form(request, hook.max_bytes),
            request.scope["query_string"].decode(errors="replace"),
            request.headers.get(hook.signature_header, ""),
            service.settings.http.public_url or "",
        )
        if not secret or not hook.is_signed(secret, form):
            raise Forbidden("the signature does not match")
    trust(request)
    return dict(form.fields)


def _behind_password(
    hook: PasswordHook, secret: str | None, service: Service, channel: Channel
) -> _Endpoint:
    too_large = f"a report may hold at most {hook.max_bytes // 1024**2} MiB"

    def take(body: bytes) -> None:
        hearing.take(channel, hook.read(body), service.settings.delivery)

    async def endpoint(request: Request) -> None:
        with _counting_refusals(request):
            if not secret or not hmac.compare_digest(_password(request), secret.encode()):
                raise HTTPException(401, "send the hook's secret as the Basic password", _CHALLENGE)
            trust(request)
            # The place is kept while the body waits for a thread, so that bodies cannot pile up.
            async with request.state.large_uploads.place(hook.path):
                body = await read_small_body(request, hook.max_bytes, too_large)
                await to_thread.run_sync(take, body)

    return endpoint


def _password(request: Request) -> bytes:
    scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
    try:
        return b64decode(encoded).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


@contextmanager
def _counting_refusals(request: Request) -> Iterator[None]:
    try:
        yield
    except (Refusal, HTTPException):
        request.state.refused_callbacks.add(request.scope["path"])
        raise
