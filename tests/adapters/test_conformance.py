"""The conformance suite passes good adapters, and catches each way of being a bad one."""

import json
import logging
import runpy
import subprocess
import sys
import threading
import time
import urllib.request
from dataclasses import replace

import pytest

from channels.conformance import CHECKS, Breach, Reply, Subject, breaches, checks
from channels.text.settings import TwilioSettings
from channels.text.twilio import TwilioAdapter
from channels.untrusted_adapter import UntrustedAdapter
from notices.outcome import Absent, Kind, Outcome
from notices.request import Recipient

from .support import EXAMPLE, slack_adapter

GatewayAdapter = runpy.run_path(str(EXAMPLE / "sms_gateway.py"))["GatewayAdapter"]


def twilio_adapter(url, secret):
    table = {"account_sid": "AC0", "auth_token_env": "X", "from": "+12025550100", "base_url": url}
    return TwilioAdapter(TwilioSettings(**table), secret, "http://127.0.0.1:8025")


PERSON = Recipient("person", "u17", "+12025550143", "U17")
SLACK = Subject(
    lambda url, secret: slack_adapter(url, secret.token),
    PERSON,
    Reply(200, {"ok": True, "channel": "D17", "ts": "1700000000.000100"}),
    "1700000000.000100",
    preliminaries={
        "auth.test": Reply(200, {"ok": True, "bot_id": "B1", "user_id": "U1"}),
        "conversations.open": Reply(200, {"ok": True, "channel": {"id": "D17"}}),
    },
)
TWILIO = Subject(twilio_adapter, PERSON, Reply(201, {"sid": "SM1", "status": "queued"}), "SM1")
GATEWAY = Subject(GatewayAdapter, PERSON, Reply(201, {"id": "m-1"}), "m-1")


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("subject", [SLACK, TWILIO], ids=["slack", "twilio"])
def test_a_built_in_adapter_keeps_the_contract(subject, check):
    check(subject)


def test_the_guard_keeps_a_good_adapter_good():
    guarded = replace(
        GATEWAY, build=lambda url, token: UntrustedAdapter(GatewayAdapter(url, token), [token])
    )
    assert breaches(guarded) == {}


def test_the_suite_imports_neither_pytest_nor_the_service():
    program = "import sys, channels.conformance; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"pytest", "handbell", "storage", "actors"} & set(loaded)


class Trusting(GatewayAdapter):
    """The obvious way to call a provider."""

    def __init__(self, base_url, token):
        super().__init__(base_url, token)
        self.url = base_url

    def send(self, attempt):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        timeout = max(attempt.deadline - time.monotonic(), 0.1)
        with opener.open(self.url, attempt.text.encode(), timeout) as response:
            return Outcome(Kind.ACCEPTED, reference=json.load(response)["id"])


class Persistent(GatewayAdapter):
    def send(self, attempt):
        outcome = super().send(attempt)
        return super().send(attempt) if outcome.kind is Kind.UNKNOWN else outcome


class Hopeful(GatewayAdapter):
    def send(self, attempt):
        outcome = super().send(attempt)
        return outcome._replace(kind=Kind.RETRY) if outcome.kind is Kind.UNKNOWN else outcome


class Gloomy(GatewayAdapter):
    def send(self, attempt):
        super().send(attempt)
        return Outcome(Kind.UNKNOWN, "who_knows")


class Wordy(GatewayAdapter):
    def send(self, attempt):
        response = self._transport.request("POST", "messages", {}, b"", attempt.deadline)
        return Outcome(Kind.REFUSED, json.loads(response.body)["error"])


class Tactless(GatewayAdapter):
    def send(self, attempt):
        logging.getLogger("gateway").debug("sending", extra={"token": self._token.token()})
        return super().send(attempt)


class Nosy(GatewayAdapter):
    def address_of(self, recipient):
        self._transport.request("GET", "numbers", {}, None, time.monotonic() + 10)
        return super().address_of(recipient)


class Hasty(GatewayAdapter):
    def look_up(self, destination, doubts, now, timeout):
        return {doubt.attempt: Absent() for doubt in doubts}


class Forgetful(GatewayAdapter):
    """Keeps the outcome where every thread can overwrite it."""

    def __init__(self, base_url, token):
        super().__init__(base_url, token)
        self.together = threading.Barrier(8)

    def send(self, attempt):
        self.outcome = super().send(attempt)
        self.together.wait(10)
        return self.outcome


@pytest.mark.parametrize(
    ("bad", "check", "complaint"),
    [
        (Gloomy, checks.a_success_is_accepted_after_one_request, "unknown, not accepted"),
        (Gloomy, checks.a_refused_connection_is_a_retry, "unknown, not retry"),
        (Gloomy, checks.a_rate_limit_is_a_retry_for_the_whole_connection, "unknown, not retry"),
        (Trusting, checks.a_drop_is_unknown, "a hang-up: RemoteDisconnected escaped"),
        (Trusting, checks.an_unreadable_answer_is_unknown, "HTML: JSONDecodeError escaped"),
        (Trusting, checks.nothing_is_sent_after_the_deadline, "got 1 requests, not 0"),
        (Persistent, checks.a_drop_on_a_reused_connection_is_unknown, "got 3 requests, not 2"),
        (Persistent, checks.a_redirect_is_unknown_and_not_followed, "got 2 requests, not 1"),
        (Hopeful, checks.silence_is_unknown_by_the_deadline, "retry, not unknown"),
        (Hopeful, checks.a_server_error_is_unknown, "HTTP 500: the outcome is retry"),
        (Hopeful, checks.an_answer_cut_short_is_unknown, "retry, not unknown"),
        (Wordy, checks.a_refusal_that_quotes_the_request_leaks_nothing, "prose reached an answer"),
        (Tactless, checks.a_success_is_accepted_after_one_request, "the secret reached the log"),
        (Nosy, checks.the_reachability_check_calls_nobody, "it connected"),
        (Hasty, checks.a_look_up_that_meets_an_error_cannot_tell, "the answer is Absent"),
        (Forgetful, checks.threads_that_share_the_adapter_get_their_own_outcomes, "another's"),
    ],
)
def test_a_bad_adapter_is_caught(bad, check, complaint):
    with pytest.raises(Breach, match=complaint):
        check(replace(GATEWAY, build=bad))


def test_a_timeout_on_each_read_does_not_pass_for_a_deadline():
    subject = replace(GATEWAY, build=Trusting, grace_seconds=0.5)
    with pytest.raises(Breach, match="dripping headers"):
        checks.a_drip_is_unknown_by_the_deadline(subject)


def test_breaches_names_the_checks_that_failed_and_no_others():
    assert breaches(replace(GATEWAY, build=Hasty)) == {
        "a_look_up_that_meets_an_error_cannot_tell": "a refused connection: the answer is Absent()"
    }
