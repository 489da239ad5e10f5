"""Which channels a notice takes, why not the others, and the status that follows."""

import json

from handbell import actions, tenants
from handbell.standins import faults
from notices.channel import Channel
from storage import counters

from ..support.site import HQ_TOKEN, request
from .support import ANN, deliveries

EVERYWHERE = {"everywhere": {"channels": list(map(str, Channel)), "body": "{{ text }}"}}


def routed(result):
    [notice] = result["notices"]
    return {
        channel: " ".join(filter(None, [one["resolution"], one["reason"]]))
        for channel, one in notice["channels"].items()
    }


def connect(site, tenant):
    connection = {"token": f"xoxb-{tenant}", "rooms": {"ops": f"C0{tenant.upper()}"}}
    tenants.connect_slack(site.service, tenant, connection)


def test_a_fresh_install_gives_a_person_the_console_and_explains_the_rest(store):
    store.configure(channels=None, types=EVERYWHERE)
    result = store.submit(type="everywhere", to=[ANN])
    assert routed(result) == {
        "console": "selected",
        "hq": "unsupported not_applicable",
        **dict.fromkeys(("email", "text", "slack", "teams"), "skipped not_available"),
    }
    [notice] = result["notices"]
    why = {channel: one["explanation"] for channel, one in notice["channels"].items()}
    assert "e-mail milestone" in why["email"] and "paused" in why["teams"]
    assert "text milestone" in why["text"] and "[channels.text]" in why["text"]
    assert "Slack milestone" in why["slack"] and "[channels.slack]" in why["slack"]
    statuses = {channel: store.delivery(id).status for channel, id in deliveries(result).items()}
    assert statuses == {"console": "delivered"} | dict.fromkeys(
        why.keys() - {"console", "hq"}, "skipped"
    )
    assert notice["status"] == "delivered"
    assert store.sql("SELECT * FROM work") == []


def test_a_room_has_only_the_chat_channels_that_the_type_offers(store):
    store.configure(types=EVERYWHERE)
    result = store.submit(type="everywhere")
    assert routed(result) == {
        **dict.fromkeys(("console", "email", "text"), "unsupported not_applicable"),
        "slack": "skipped no_credentials",
        "teams": "skipped not_available",
        "hq": "selected",
    }
    assert deliveries(result).keys() == {"slack", "teams", "hq"}
    [person] = store.submit(to=[ANN])["notices"]
    assert person["channels"]["console"]["reason"] == "not_offered"
    assert (person["status"], person["deliveries"]) == ("no_channel", [])


def test_a_skip_keeps_the_adapters_reason_and_no_provider_is_asked(store):
    connect(store, "default")
    for type, to, reason, explanation in [
        ("alert", {"room": "attic"}, "no_mapping", "'attic' is not mapped in [channels.hq]"),
        ("chat", {"room": "dev"}, "no_mapping", "in the tenant's Slack connection"),
        ("chat", {"person": "ann"}, "no_address", "no Slack member ID"),
        ("chat", {"person": "ann", "slack_user": "@ann"}, "bad_address", "member ID"),
        ("sms", {"person": "ann"}, "no_address", "no phone"),
        ("sms", {"person": "ann", "phone": "202 555 0143"}, "bad_address", "country code"),
    ]:
        [notice] = store.submit(type=type, to=[to])["notices"]
        [delivery] = notice["deliveries"]
        assert (delivery["status"], delivery["reason"]) == ("skipped", reason)
        assert explanation in notice["channels"][delivery["channel"]]["explanation"]
        assert notice["status"] == "no_channel"
    assert not store.slack.calls and not store.twilio.calls


def test_every_skip_is_counted_but_each_cause_warns_once_a_minute_across_processes(store):
    def warnings(*documents):
        lines = "".join(json.dumps(document) + "\n" for document in documents)
        logged = map(json.loads, store.cli("submit", "-", stdin=lines).stderr.splitlines())
        return sorted((line["channel"], line["reason"]) for line in logged)

    unmapped, unconnected = request(to=[{"room": "attic"}]), request(type="chat")
    no_phone = request(type="sms", to=[{"person": "ann"}])
    both = [("hq", "no_mapping"), ("slack", "no_credentials")]
    assert warnings(*[unmapped, unconnected, no_phone] * 5) == both
    store.sql("UPDATE last_times SET at = at - 60 WHERE name = 'skip:hq:no_mapping'")
    assert warnings(unmapped, unconnected) == [("hq", "no_mapping")]
    totals = counters.totals()
    assert totals["deliveries", "hq", "skipped"] == totals["deliveries", "slack", "skipped"] == 6


def test_chat_and_text_travel_on_their_own_queues(store):
    connect(store, "default")
    store.configure(types=EVERYWHERE)
    store.submit(type="everywhere", to=[ANN, {"room": "ops"}])
    work = store.sql("SELECT channel, queue FROM work")
    assert sorted(work) == [("hq", "chat"), ("slack", "chat"), ("slack", "chat"), ("text", "text")]


def test_a_tenants_slack_uses_its_own_connection_or_none(store):
    connect(store, "acme")
    connect(store, "rival")
    for tenant in ("acme", "rival", "newcomer"):
        store.submit(f"for {tenant}", type="chat", tenant=tenant)
    store.submit("about newcomer", tenant="newcomer")
    with store.worker():
        store.wait_until_settled()
    assert {(post.text, post.token, post.channel) for post in store.slack.posts} == {
        ("for acme", "xoxb-acme", "C0ACME"),
        ("for rival", "xoxb-rival", "C0RIVAL"),
        ("about newcomer", HQ_TOKEN, "C0OPS"),
    }


def test_the_stored_status_follows_each_change_and_forgets_what_a_retry_replaced(store):
    connect(store, "default")
    store.configure(types={"chat": {"channels": ["hq", "slack"]}})
    ids = deliveries(store.submit(type="chat"))
    seen = [store.notice_status(ids["hq"])]
    store.slack.fail(faults.Refuse("is_archived"), times=2)
    with store.worker():
        for retry in (None, ids["hq"], ids["slack"]):
            if retry:
                store.slack.on_call = lambda call: seen.append(store.notice_status(ids["hq"]))
                actions.retry(store.service, retry, "ann")
            store.wait_until_settled()
            seen.append(store.notice_status(ids["hq"]))
    assert seen == [
        *("routed", "failed"),
        *("delivering", "partially_delivered"),
        *("delivering", "delivered"),
    ]
