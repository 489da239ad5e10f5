"""What `handbell check` learns of a Slack connection."""

from channels.adapter import Finding
from channels.slack.settings import TenantSlackSettings
from handbell.standins import faults

from .support import methods, slack_adapter

OK = Finding("ok", "Slack took the token")


def troubles(adapter):
    first, *rest = adapter.check(10)
    assert first == OK
    return rest


def test_a_sound_connection_is_tried_without_posting(slack, adapter):
    assert troubles(adapter) == []
    assert methods(slack) == ["auth.test", "conversations.history"]


def test_a_refused_token_is_an_error_with_slacks_code_alone(slack, adapter):
    slack.fail(faults.Refuse("invalid_auth", echo=True), method="auth.test")
    assert adapter.check(10) == [Finding("error", "Slack did not take the token: invalid_auth")]


def test_an_outage_is_not_blamed_on_the_token(slack, adapter):
    slack.stop()
    assert adapter.check(10) == [
        Finding("error", "Slack gave no usable answer: connection_refused")
    ]


def test_no_scope_to_post_is_an_error_and_none_to_read_a_warning(slack, adapter):
    slack.scopes -= {"chat:write", "groups:history"}
    cannot_post, cannot_read = troubles(adapter)
    assert cannot_post == Finding("error", "the app lacks the scope chat:write")
    assert cannot_read.level == "warning" and "groups:history" in cannot_read.message


def test_only_a_tenants_app_needs_to_open_direct_messages(slack, adapter):
    slack.scopes.remove("im:write")
    assert troubles(adapter) == []
    tenants = slack_adapter(slack.url, settings=TenantSlackSettings, encryption_key_env="KEY")
    [warning] = troubles(tenants)
    assert "im:write" in warning.message


def test_each_room_that_cannot_be_read_is_named(slack):
    slack.not_member.add("C0OPS")
    rooms = {"ops": "C0OPS", "dev": "C0DEV", "on-call": "U17"}
    [warning] = troubles(slack_adapter(slack.url, rooms=rooms))
    assert "room 'ops' cannot be read (not_in_channel)" in warning.message


def test_a_rate_limit_ends_the_round_of_rooms(slack):
    slack.fail(faults.RateLimit(), method="conversations.history", channel="C2")
    [warning] = troubles(slack_adapter(slack.url, rooms={"a": "C1", "b": "C2", "c": "C3"}))
    assert "from 'b' on could not be tried (ratelimited)" in warning.message
    assert methods(slack).count("conversations.history") == 2


def test_a_token_that_rotates_is_an_error_though_it_works_today(slack):
    [finding] = troubles(slack_adapter(slack.url, token=lambda: "xoxe.xoxb-1-rotating"))
    assert finding.level == "error" and "token rotation" in finding.message
