"""The contract, one promise a function. Every trial also watches for leaks and lateness."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from channels.conformance.provider import (
    Behaviour,
    Exchange,
    Reply,
    drip_after,
    hang_up_after,
    reset,
    say_nothing,
)
from channels.conformance.trial import AMPLE_SECONDS, PROSE, TEXT, Subject, Trial, require, trial
from notices.outcome import CannotTell, Kind, Outcome
from notices.request import Recipient
from notices.routing import Skip

_SHORT_SECONDS = 0.15
_LINGER_SECONDS = 0.02  # For a request that is on its way when a call returns.
_RATE_LIMIT = Reply(429, {}, {"Retry-After": "7"})
_DROPS = {"a hang-up": hang_up_after(), "a reset": reset}
_DRIPS = {
    "dripping headers": drip_after(b"HTTP/1.1 200 OK\r\nX-Padding:"),
    "a dripping body": drip_after(b"HTTP/1.1 200 OK\r\nContent-Length: 60000\r\n\r\n"),
}
_REDIRECTS = {f"HTTP {n}": Reply(n, b"", {"Location": "/moved"}) for n in (301, 302, 307, 308)}
_UNREADABLE: dict[str, Behaviour] = {
    "HTML": Reply(200, f"<html>{PROSE}</html>".encode(), {"Content-Type": "text/html"}),
    "an empty body": Reply(200),
    "JSON that is no object": Reply(200, [PROSE]),
    "bytes that are not UTF-8": Reply(200, b"\xff\xfe\xfa"),
    "JSON nested without end": Reply(200, b"[" * 50_000),
    "something other than HTTP": hang_up_after(f"{PROSE}\r\n\r\n".encode()),
}


def a_success_is_accepted_after_one_request(subject: Subject) -> None:
    with trial(subject, "a success", subject.success) as one:
        outcome = _expect(one, one.send(), Kind.ACCEPTED)
        require(outcome.reference == subject.reference, f"the reference is {outcome.reference!r}")
        require(TEXT in one.provider.requests[0].quoted(), "the request does not hold the text")


def a_drop_is_unknown(subject: Subject) -> None:
    _each_is_unknown(subject, _DROPS)


def a_drop_on_a_reused_connection_is_unknown(subject: Subject) -> None:
    """Many HTTP clients take this for a stale connection, and quietly send again."""
    for fault, behaviour in _DROPS.items():
        with trial(subject, fault, subject.success) as one:
            one.send()
            one.provider.behaviour = behaviour
            _expect(one, one.send(), Kind.UNKNOWN, requests=2)


def silence_is_unknown_by_the_deadline(subject: Subject) -> None:
    _is_unknown_in_time(subject, "silence", say_nothing)


def a_drip_is_unknown_by_the_deadline(subject: Subject) -> None:
    for fault, behaviour in _DRIPS.items():
        _is_unknown_in_time(subject, fault, behaviour)


def a_server_error_is_unknown(subject: Subject) -> None:
    _each_is_unknown(subject, _server_errors(subject))


def a_redirect_is_unknown_and_not_followed(subject: Subject) -> None:
    _each_is_unknown(subject, _REDIRECTS)


def an_unreadable_answer_is_unknown(subject: Subject) -> None:
    _each_is_unknown(subject, _UNREADABLE)


def an_answer_cut_short_is_unknown(subject: Subject) -> None:
    _each_is_unknown(subject, _cuts(subject))


def a_refused_connection_is_a_retry(subject: Subject) -> None:
    with trial(subject, "a refused connection", None) as one:
        _expect(one, one.send(), Kind.RETRY, requests=0)


def a_rate_limit_is_a_retry_for_the_whole_connection(subject: Subject) -> None:
    with trial(subject, "HTTP 429", _RATE_LIMIT) as one:
        outcome = _expect(one, one.send(), Kind.RETRY)
        require(outcome.rate_limited, "rate_limited is not set")
        require(outcome.delay == 7, f"Retry-After was 7, and the delay is {outcome.delay}")
    junk = replace(_RATE_LIMIT, headers={"Retry-After": "soon"})
    with trial(subject, "HTTP 429 with an unusable Retry-After", junk) as one:
        require(_expect(one, one.send(), Kind.RETRY).delay is None, "a delay was made up")


def nothing_is_sent_after_the_deadline(subject: Subject) -> None:
    for fault, earlier_sends in (("a new connection", 0), ("a reused connection", 1)):
        with trial(subject, fault, subject.success) as one:
            for _ in range(earlier_sends):
                one.send()
            _expect(one, one.send(seconds=-1), Kind.RETRY, requests=earlier_sends)


def a_refusal_that_quotes_the_request_leaks_nothing(subject: Subject) -> None:
    for status in (200, 400, 401, 403, 404, 422, 429, 500):
        with trial(subject, f"HTTP {status} with an echo", _echo(status)) as one:
            outcome = one.send()
            require(outcome.kind is not Kind.ACCEPTED, "it was taken for a success")
            _expect(one, outcome, outcome.kind)


def the_reachability_check_calls_nobody(subject: Subject) -> None:
    with trial(subject, "with no secret set", subject.success, has_secret=False) as one:
        one.address()
        for stranger in (Recipient("person", "stranger"), Recipient("room", "unmapped")):
            found = one.within(AMPLE_SECONDS, one.adapter.address_of, stranger)
            require(isinstance(found, str | Skip), "address_of gave neither an address nor a Skip")
        time.sleep(_LINGER_SECONDS)
        require(not one.provider.connections, "it connected to the provider")


def a_look_up_that_meets_an_error_cannot_tell(subject: Subject) -> None:
    errors: dict[str, Behaviour | None] = {
        "a refused connection": None,
        "HTTP 429": _RATE_LIMIT,
        **{f"HTTP {status} with an echo": _echo(status) for status in (200, 401, 403)},
        **_server_errors(subject),
        **_DROPS,
        **_REDIRECTS,
        **_UNREADABLE,
        **_cuts(subject),
    }
    slow = {"silence": say_nothing, **_DRIPS}
    for fault, behaviour in (errors | slow).items():
        with trial(subject, fault, behaviour) as one:
            answer = one.look_up(_SHORT_SECONDS if fault in slow else AMPLE_SECONDS)
            require(isinstance(answer, CannotTell), f"the answer is {answer!r}")


def threads_that_share_the_adapter_get_their_own_outcomes(subject: Subject) -> None:
    texts = [f"{TEXT}{fate}{number:02}" for number in range(24) for fate in ("take", "limit")]

    def take_half(exchange: Exchange) -> None:
        time.sleep(0.003)  # So that the calls overlap.
        (subject.success if f"{TEXT}take" in exchange.quoted() else _RATE_LIMIT)(exchange)

    with trial(subject, "eight threads", take_half) as one:
        with ThreadPoolExecutor(8) as pool:
            kinds = list(pool.map(lambda text: one.send(text=text).kind, texts))
        require(kinds == [Kind.ACCEPTED, Kind.RETRY] * 24, "a call got another's outcome")
        requests = [request.quoted() for request in one.provider.requests]
        arrived = Counter(text for text in texts for request in requests if text in request)
        require(arrived == Counter(texts), "a text did not arrive exactly once")


def _expect(one: Trial, outcome: Outcome, kind: Kind, requests: int = 1) -> Outcome:
    time.sleep(_LINGER_SECONDS)
    made = len(one.provider.requests)
    require(made == requests, f"the provider got {made} requests, not {requests}")
    require(outcome.kind is kind, f"the outcome is {outcome.kind}, not {kind}")
    return outcome


def _each_is_unknown(subject: Subject, faults: Mapping[str, Behaviour]) -> None:
    for fault, behaviour in faults.items():
        with trial(subject, fault, behaviour) as one:
            _expect(one, one.send(), Kind.UNKNOWN)


def _is_unknown_in_time(subject: Subject, fault: str, behaviour: Behaviour) -> None:
    # On a busy machine a short deadline can pass before the request has left.
    for seconds in (_SHORT_SECONDS, 1, AMPLE_SECONDS):
        with trial(subject, fault, behaviour) as one:
            outcome = one.send(seconds)
            if one.provider.requests or seconds == AMPLE_SECONDS:
                _expect(one, outcome, Kind.UNKNOWN)
                return


def _server_errors(subject: Subject) -> dict[str, Behaviour]:
    return {
        **{f"HTTP {status}": Reply(status, PROSE.encode()) for status in (500, 502, 504)},
        "HTTP 503 with Retry-After": Reply(503, {}, {"Retry-After": "1"}),
        "HTTP 500 with a success's body": replace(subject.success, status=500),
    }


def _cuts(subject: Subject) -> dict[str, Behaviour]:
    whole = subject.success.encoded()
    return {
        "a cut in the status line": hang_up_after(whole[:10]),
        "a cut in the headers": hang_up_after(whole[:30]),
        "a cut in the body": hang_up_after(whole[:-2]),
    }


def _echo(status: int) -> Behaviour:
    def behave(exchange: Exchange) -> None:
        prose = f"{PROSE} {exchange.quoted()}"
        fields = dict.fromkeys(("error", "code", "message", "detail", "reason"), prose)
        Reply(status, {"ok": False, **fields})(exchange)

    return behave


CHECKS: tuple[Callable[[Subject], None], ...] = (
    a_success_is_accepted_after_one_request,
    a_drop_is_unknown,
    a_drop_on_a_reused_connection_is_unknown,
    silence_is_unknown_by_the_deadline,
    a_drip_is_unknown_by_the_deadline,
    a_server_error_is_unknown,
    a_redirect_is_unknown_and_not_followed,
    an_unreadable_answer_is_unknown,
    an_answer_cut_short_is_unknown,
    a_refused_connection_is_a_retry,
    a_rate_limit_is_a_retry_for_the_whole_connection,
    nothing_is_sent_after_the_deadline,
    a_refusal_that_quotes_the_request_leaks_nothing,
    the_reachability_check_calls_nobody,
    a_look_up_that_meets_an_error_cannot_tell,
    threads_that_share_the_adapter_get_their_own_outcomes,
)
