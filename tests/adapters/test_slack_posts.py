"""What the Slack adapter sends, and what it makes of the answer."""

import pytest

from channels.conformance.provider import Provider, Reply
from channels.slack.codes import KIND_OF
from handbell.standins import faults
from notices.errors import SetupError
from notices.outcome import Kind, Outcome
from notices.request import Recipient

from .support import TOKEN, answer, attempt, methods, slack_adapter


def test_a_post_carries_its_attempt_and_asks_for_no_previews_or_mentions(slack, adapter):
    one = attempt("Привет 👩‍👩‍👧 &amp; @here")
    outcome = adapter.send(one)
    [post] = slack.posts
    assert outcome == Outcome(Kind.ACCEPTED, reference=post.ts)
    assert post.token == TOKEN
    assert post.metadata == {"event_type": "handbell_attempt", "event_payload": {"attempt": one.id}}
    assert post.request == {
        "channel": "C0OPS",
        "text": one.text,
        "metadata": post.metadata,
        "unfurl_links": False,
        "unfurl_media": False,
    }


@pytest.mark.parametrize(
    "fault",
    [
        faults.Unmarked(),
        answer({"ok": True, "ts": "1.000001", "warning": "invalid_metadata_schema"}),
    ],
)
def test_a_dropped_marker_is_a_success_with_a_warning(slack, adapter, caplog, fault):
    adapter.send(attempt())
    assert not caplog.records
    slack.fail(fault)
    assert adapter.send(attempt()).kind is Kind.ACCEPTED
    assert caplog.messages == ["Slack dropped a post's marker"]


@pytest.mark.parametrize(
    ("kind", "codes"),
    [
        (Kind.UNKNOWN, "internal_error fatal_error service_unavailable"),
        (Kind.RETRY, "request_timeout team_added_to_org org_login_required message_limit_exceeded"),
        (Kind.BLOCKED, "invalid_auth token_expired token_revoked account_inactive missing_scope"),
        (Kind.REFUSED, "channel_not_found not_in_channel is_archived restricted_action"),
        (Kind.REFUSED, "msg_too_long no_text metadata_too_large invalid_arguments"),
    ],
)
def test_slacks_codes_are_sorted_by_what_they_say_of_the_post(slack, adapter, kind, codes):
    for code in codes.split():
        slack.fail(faults.Refuse(code))
        assert adapter.send(attempt()) == Outcome(kind, code)
    assert len(slack.calls) == len(codes.split())


@pytest.mark.parametrize("code", ["brand_new_error", "duplicate_message_not_found", "", 7])
def test_an_unlisted_code_may_hide_a_success_and_is_not_stored(slack, adapter, code):
    assert code not in KIND_OF
    slack.fail(faults.Refuse(code))
    assert adapter.send(attempt()) == Outcome(Kind.UNKNOWN, "unrecognised_answer")


@pytest.mark.parametrize(
    "content",
    [
        {"ok": True},
        {"ok": True, "ts": 1700000000.0001},
        {"ok": True, "ts": "soon"},
        {"ok": "yes", "ts": "1.000001"},
        {"ts": "1.000001"},
        {"error": "channel_not_found"},
        {"ok": False, "error": ["channel_not_found"]},
        None,
    ],
)
def test_anything_but_a_clear_yes_or_no_is_unknown(slack, adapter, content):
    slack.fail(answer(content))
    assert adapter.send(attempt()) == Outcome(Kind.UNKNOWN, "unrecognised_answer")


@pytest.mark.parametrize("code", ["ratelimited", "channel_not_found"])
def test_a_server_error_is_unknown_whatever_code_comes_with_it(slack, adapter, code):
    slack.fail(answer({"ok": False, "error": code}, status=503))
    assert adapter.send(attempt()) == Outcome(Kind.UNKNOWN, "http_503")


@pytest.mark.parametrize(
    ("fault", "delay"),
    [
        (faults.RateLimit("30"), 30),
        (faults.RateLimit(None), None),
        (faults.RawAnswer(429, b"<html>", headers=(("retry-after", "2"),)), 2),
        (faults.Refuse("ratelimited"), None),
        (faults.Refuse("rate_limited"), None),
    ],
)
def test_every_form_of_rate_limit_pauses_the_connection(slack, adapter, fault, delay):
    slack.fail(fault)
    expected = Outcome(Kind.RETRY, "ratelimited", rate_limited=True, delay=delay)
    assert adapter.send(attempt()) == expected


def test_workspaces_that_share_connections_keep_their_own_tokens(slack):
    for token in ("xoxb-a", "xoxb-b", "xoxb-a"):
        slack_adapter(slack.url, lambda token=token: token).send(attempt(token))
    assert [post.token for post in slack.posts] == [post.text for post in slack.posts]
    assert len(slack.posts) == 3


def test_a_token_that_cannot_be_read_blocks_the_connection(slack):
    def token():
        raise SetupError("the key is wrong")

    outcome = slack_adapter(slack.url, token).send(attempt())
    assert outcome == Outcome(Kind.BLOCKED, "unreadable_token")
    assert not slack.calls


def test_the_base_url_may_be_spelt_freely(slack):
    for url in (slack.url.rstrip("/"), slack.url.replace("http", "HTTP")):
        assert slack_adapter(url).send(attempt()).kind is Kind.ACCEPTED


def test_a_proxy_variable_does_not_divert_plain_http(slack, monkeypatch):
    with Provider(Reply(502)).listen() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        assert slack_adapter(slack.url).send(attempt()).kind is Kind.ACCEPTED
    assert not proxy.connections


@pytest.mark.parametrize(
    ("recipient", "reason"),
    [
        (Recipient("room", "lobby"), "no_mapping"),
        (Recipient("person", "u17"), "no_address"),
        (Recipient("person", "u17", slack_user="@ada"), "bad_address"),
        (Recipient("person", "u17", slack_user="C0OPS"), "bad_address"),
        (Recipient("person", "u17", slack_user="U1,U2"), "bad_address"),
    ],
)
def test_a_recipient_that_slack_cannot_reach_is_skipped(adapter, recipient, reason):
    skip = adapter.address_of(recipient)
    assert skip.reason == reason and "slack_user" not in skip.explanation


def test_space_around_a_member_id_is_ignored_as_it_is_in_a_stored_record(adapter):
    assert adapter.address_of(Recipient("person", "u17", slack_user=" U17\n")) == "U17"


def test_a_person_needs_a_conversation_opened_and_a_room_does_not(slack, adapter):
    deadline = attempt().deadline
    assert adapter.open("C0OPS", deadline) == "C0OPS"
    assert adapter.open("U17", deadline) == "DU17"
    assert methods(slack) == ["conversations.open"]


@pytest.mark.parametrize(
    ("fault", "kind", "code"),
    [
        (faults.Drop(stored=True), Kind.RETRY, "connection_lost"),
        (faults.RawAnswer(500), Kind.RETRY, "http_500"),
        (answer({"ok": True}), Kind.RETRY, "unrecognised_answer"),
        (answer({"ok": True, "channel": {"id": None}}), Kind.RETRY, "unrecognised_answer"),
        (faults.Refuse("user_disabled"), Kind.REFUSED, "user_disabled"),
        (faults.Refuse("token_revoked"), Kind.BLOCKED, "token_revoked"),
    ],
)
def test_a_failure_to_open_a_conversation_leaves_no_doubt(slack, adapter, fault, kind, code):
    slack.fail(fault, method="conversations.open")
    unanswered = code in ("connection_lost", "http_500")
    assert adapter.open("U17", attempt().deadline) == Outcome(kind, code, unanswered=unanswered)
