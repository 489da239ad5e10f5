"""resolve, reconcile, status and check, as an operator runs them."""

import getpass

from handbell import actions, tenants
from handbell.standins import faults
from storage import last_times, workers

from ..support.waiting import free_port, wait_until
from . import crashes
from .crashes import ambiguous


def test_resolving_stores_who_did_it_and_cannot_be_done_twice(store):
    id = ambiguous(store)
    [shown] = store.json("resolve", id, "--as", "delivered")
    assert (shown["status"], shown["operator"]) == ("delivered", getpass.getuser())
    assert store.notice_status(id) == "delivered"
    assert crashes.details(id)[-1] == "Resolved by an operator."
    assert getpass.getuser() in store.cli("show", id).stdout
    assert "it is delivered" in store.cli("resolve", id, "--as", "failed", exit=1).stderr
    store.sweep()
    assert not store.slack.calls


def test_resolving_by_filter_previews_and_then_takes_only_what_is_in_doubt(embedded):
    matching = [ambiguous(embedded, tenant="acme") for _ in range(2)]
    others = [ambiguous(embedded, tenant="globex"), embedded.queue(tenant="acme")]
    command = ("resolve", "--as", "failed", "--tenant", "acme")
    assert embedded.cli(*command).stdout.endswith("2 would be resolved. Add --yes to go ahead.\n")
    assert embedded.delivery(matching[0]).status == "ambiguous"
    assert [one["id"] for one in embedded.json(*command, "--yes")] == matching
    statuses = [embedded.delivery(id).status for id in matching + others]
    assert statuses == ["failed", "failed", "ambiguous", "queued"]


def test_reconcile_sweeps_once_and_says_what_it_did(embedded):
    id = crashes.died_after_sending(embedded)
    [done] = embedded.json("reconcile")
    assert {duty: count for duty, count in done.items() if count} == {"leases": 1, "lookups": 1}
    assert embedded.delivery(id).status == "delivered"
    assert embedded.cli("reconcile").stdout == "Swept: nothing to put right.\n"


def test_status_shows_what_holds_work_up(servers):
    servers.configure(delivery={"sweep_seconds": 600})
    servers.slack.fail(faults.Refuse("token_revoked"), times=None)
    actions.pause("acme", None, "an operator")
    with servers.worker():
        id = servers.queue()
        wait_until(lambda: servers.delivery(id).reason == "token_revoked")
        wait_until(lambda: last_times.get(last_times.SWEEP) and workers.live())
        servers.sql("UPDATE deliveries SET due_at = due_at - 500")
        [status] = servers.json("status")
    assert (status["counts"], status["dead_letters"]) == ({"queued": 1}, 0)
    assert status["oldest_due_seconds"]["hq"] >= 500
    assert [(one["connection"], one["code"]) for one in status["held"]] == [("hq", "token_revoked")]
    assert [(one["tenant"], one["operator"]) for one in status["pauses"]] == [
        ("acme", "an operator")
    ]
    assert len(status["workers"]) == 1
    assert status["last_sweep_at"]

    table = " ".join(servers.cli("status").stdout.split())
    for words in ("1 queued", "hq: token_revoked", "tenant acme, by an operator", "Workers none"):
        assert words in table


def test_check_tries_every_connection_and_sends_nothing(site):
    site.configure(http={"public_url": site.http_url})
    for tenant in ("acme", "globex"):
        tenants.connect_slack(site.service, tenant, {"token": f"xoxb-{tenant}"})
    site.slack.fail(faults.Refuse("invalid_auth"), method="auth.test", token="xoxb-globex")
    found = {one["subject"]: one for one in site.json("check", exit=1)}
    assert {subject: one["level"] for subject, one in found.items()} == {
        **dict.fromkeys(("config", "database", "broker", "hq", "text", "slack/acme"), "ok"),
        "slack/globex": "error",
    }
    assert "invalid_auth" in found["slack/globex"]["message"]
    assert not site.slack.posts
    assert not site.twilio.messages


def test_check_goes_on_past_each_fault_and_names_them_all(embedded):
    nothing = f"127.0.0.1:{free_port()}"
    found = embedded.json(
        "check",
        exit=1,
        HANDBELL_DATABASE_URL=f"postgresql://user:hunter2@{nothing}/handbell",
        HANDBELL_BROKER_URL=f"amqp://user:hunter2@{nothing}/",
        SLACK_BOT_TOKEN="",
    )
    errors = {one["subject"]: one["message"] for one in found if one["level"] == "error"}
    assert errors.keys() == {"database", "broker", "hq"}
    assert "SLACK_BOT_TOKEN" in errors["hq"]
    assert "hunter2" not in str(found)
