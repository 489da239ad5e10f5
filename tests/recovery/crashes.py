"""Leaves deliveries as a worker that died would, without the cost of starting and killing one."""

import time

from actors import contents
from actors.pipeline import Pipeline
from actors.send import Claim
from actors.worker import make_broker
from channels.adapter import Attempt
from channels.writes import clock_gap
from notices import lifecycle
from notices.lease import Lease
from notices.outcome import Kind, Outcome, Result
from storage import steady_clock
from storage.change import changing_deliveries
from storage.reads import history

DAY = 86400
PERSON = {"person": "u1", "phone": "+12025550143", "slack_user": "U0PERSON"}


def claim(site, id, lease_ends_in=-1):
    """By default the lease, and the delay that a look-up must allow, are over."""
    site.sql("DELETE FROM work WHERE delivery_id = ?", id)  # As dispatch would have.
    with changing_deliveries([id]) as change:
        was = change.deliveries[id]
        adapters = site.service.installed.for_deliveries([was])
        route = adapters.reach(was.channel, was.tenant, change.notice_of(was).recipient)
        account = adapters.get(was.channel, was.tenant).credentials_digest
        lease = Lease(change.now + lease_ends_in, steady_clock.now() + lease_ends_in)
        began_at, asks_go_ahead = lease.until - 20, was.channel == "email"
        change.save(
            lifecycle.claimed(was, route, route.address, account, lease, began_at, asks_go_ahead)
        )
    return site.delivery(id)


def send(site, claimed):
    """Makes the call, and records nothing."""
    adapter = site.service.installed.for_deliveries([claimed]).get(claimed.channel, claimed.tenant)
    deadline = time.monotonic() + 30
    destination = adapter.open(claimed.attempt.destination, deadline)
    return adapter.send(
        Attempt(claimed.attempt.id, destination, site.words(claimed.id).body, deadline)
    )


def died_before_sending(site, text="hello", **fields):
    return claim(site, site.queue(text, **fields)).id


def died_after_sending(site, text="hello", **fields):
    claimed = claim(site, site.queue(text, **fields))
    send(site, claimed)
    return claimed.id


def idle_pipeline(site):
    """Its stages run only when the test calls them."""
    return Pipeline(site.service, make_broker(site.service))


def send_by_stage(site, adapter=None, seconds_left=60, suspended_for=0):
    """Runs the send stage on a new alert, and returns its delivery."""
    claimed = claim(site, site.queue(), seconds_left)
    adapter = adapter or site.service.installed.native["hq"]
    lease_ends, gap = time.monotonic() + seconds_left, clock_gap() - suspended_for
    content = contents.of_wave(history.peek([claimed.id]))[claimed.id]
    timing = site.service.installed.timing(claimed.channel)
    idle_pipeline(site).send(Claim(claimed, content, adapter, timing, lease_ends, gap))
    return site.delivery(claimed.id)


def settle(site, claimed, kind, code=None, reference=None):
    idle_pipeline(site).settle([Result(claimed.attempt.id, Outcome(kind, code, reference))])
    return site.delivery(claimed.id)


def failed(site, text="hello", **fields):
    return settle(site, claim(site, site.queue(text, **fields)), Kind.REFUSED, "is_archived").id


def ambiguous(site, **fields):
    return settle(site, claim(site, site.queue(**fields)), Kind.UNKNOWN, "timeout").id


def history_reads(site):
    return sum(call.method == "conversations.history" for call in site.slack.calls)


def details(id):
    return [event.detail for event in history.events(id)]
