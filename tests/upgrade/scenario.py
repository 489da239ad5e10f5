"""Uses an installation until it holds one of everything, and ends with a worker's crash.

A request's key is also its text, and says what was done to it. The tests know them by that key.
"""

import time
from datetime import UTC, datetime, timedelta

import httpx

from handbell.standins import faults

from ..support.waiting import wait_until

ANA = {"person": "ana", "phone": "+12025550143", "slack_user": "U0ANA"}
TENANTS = ("acme", "globex", "initech", "umbrella")

# HQ is paced, at the default. Tenants' Slack and texts are not.
POST = {"type": "alert", "to": [{"room": "ops"}]}
OTHER_ROOM = {"type": "alert", "to": [{"room": "dev"}]}
CHAT = {"type": "chat", "to": [{"room": "general"}]}
TEXT = {"type": "sms", "to": [ANA]}
NOTE = {"type": "note", "to": [{"person": "ana"}]}


class Scenario:
    def __init__(self, site, postgres):
        self.site, self.postgres = site, postgres
        self.keys = {}
        self.requests = {}  # The body and the id of each, by its key.

    def play(self):
        site = self.site
        site.configure(
            http={"public_url": site.http_url},
            channels={"hq": {"room_interval_seconds": None, "posts_per_minute": None}},
            types={
                "note": {"channels": ["console"], "title": "A note", "body": "{{ text }}"},
                "code": {"channels": ["text"], "body": "{{ text }}", "expires_after_seconds": 0.1},
            },
        )
        site.spawn("handbell", "serve", ready="serving HTTP")
        self._give_access()
        self._fill_the_inbox()
        self._finish_some_deliveries()
        self._crash_in_trouble()
        self._queue_with_no_worker()

    def call(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.keys['operator']}"}
        url = self.site.http_url + path
        response = httpx.request(method, url, json=body, headers=headers, trust_env=False)
        return response.raise_for_status().json()

    def _give_access(self):
        for name, role in (
            ("operator", "--operator"),
            ("acme", "--tenant=acme"),
            ("revoked", "--tenant=acme"),
        ):
            self.keys[name] = self.site.cli("key", "create", role).stdout.strip()
        self.site.cli("key", "revoke", self.keys["revoked"])
        for tenant in TENANTS:
            connection = {"token": f"xoxb-{tenant}", "rooms": {"general": "C0GENERAL"}}
            self.call("PUT", f"/v1/connections/slack?tenant={tenant}", connection)

    def _fill_the_inbox(self):
        self._submit("unread note", NOTE, data={"text": "unread note: Zoë's <b> & 100% 🔔"})
        self.call("POST", f"/v1/notices/{self._submit('read note', NOTE)['notice']}/read")
        self._submit("note for tomorrow", NOTE, send_at=_in(days=1))
        self._withdraw(self._submit("withdrawn note", NOTE))
        self._submit("replaced note", NOTE, topic="export")
        self._submit("replacing note", NOTE, topic="export")
        self._submit("note replaced tomorrow", NOTE, topic="invoice")
        self._submit("note replacing tomorrow", NOTE, topic="invoice", send_at=_in(days=1))

    def _finish_some_deliveries(self):
        slack, twilio = self.site.slack, self.site.twilio
        self._withdraw(self._submit("withdrawn post", POST))
        self._submit("superseded text", TEXT, topic="stock")
        self._submit("delivered text", TEXT, topic="stock")
        self._submit("expired text", TEXT, type="code")
        self._submit("skipped post", POST, to=[{"room": "unmapped"}])
        slack.fail(faults.Refuse("is_archived"), containing="retried post")
        slack.fail(faults.RateLimit("0"), times=None, containing="exhausted post")
        twilio.fail(faults.Refuse(21211), containing="refused text")
        twilio.fail(faults.Drop(stored=False), containing="resolved text")

        worker = self.site.spawn_worker()
        self._wait_for("expired text", "expired")
        self._wait_for("delivered text", "delivered")
        self._send("delivered post", POST, "delivered", expires_at="2100-01-01T01:00:00+01:00")
        everyone = {"type": "personal", "to": [ANA | {"person": "ben"}, {"room": "general"}]}
        self._send("several channels", everyone, "delivered")
        self._send("refused text", TEXT, "failed")
        self._send("exhausted post", CHAT, "failed")
        wait_until(lambda: self.site.json("dead-letters"))
        failed = self._send("retried post", POST, "failed")
        self.call("POST", f"/v1/deliveries/{failed['id']}/retry")
        self._wait_for("retried post", "delivered")
        doubtful = self._send("resolved text", TEXT, "ambiguous")
        self.call("POST", f"/v1/deliveries/{doubtful['id']}/resolve", {"status": "failed"})
        worker.terminate()
        worker.wait()

    def _crash_in_trouble(self):
        site, slack, twilio = self.site, self.site.slack, self.site.twilio
        # With one slot a queue, and no sweep, everything stays as it is left.
        slow = {"retry_base_seconds": 120, "retry_cap_seconds": 120, "sweep_seconds": 3600}
        site.configure(
            delivery={"concurrency": 1, "call_timeout_seconds": 60, "lease_seconds": 120, **slow}
        )
        if site.broker_url:
            worker = site.spawn("dramatiq", "actors", "-p", 1, "-Q", "chat", "text")
        else:
            worker = site.spawn_worker()

        twilio.receipts = ()
        self._send("sent text", TEXT, "sent")
        twilio.fail(faults.Drop(stored=True))
        self._send("text in doubt", TEXT, "ambiguous")
        slack.fail(faults.Drop(stored=True))
        self._send("post in doubt that arrived", POST, "ambiguous")
        slack.fail(faults.Drop(stored=False))
        self._send("post in doubt that was lost", OTHER_ROOM, "ambiguous")
        slack.fail(faults.Refuse("token_revoked"))
        self._meet_trouble("held post", CHAT, tenant="initech")
        slack.fail(faults.RateLimit("3600"))
        self._meet_trouble("post in a long back-off", CHAT, tenant="umbrella")
        twilio.stop()
        self._meet_trouble("text in a short back-off", TEXT)
        twilio.start()

        slack.fail(faults.Hang(stored=True))
        self._send("post being sent", CHAT, "sending")
        twilio.fail(faults.Hang(stored=True))
        self._send("text being sent", TEXT, "sending")
        self._submit("dispatched paced post", POST)
        self._submit("dispatched unpaced post", CHAT)
        time.sleep(3)  # Nothing shows that they were dispatched. They wait for the one slot.
        if self.postgres:
            self.postgres.kill()
            twilio.release()
            wait_until(lambda: "outcomes wait for the database" in site.logs())
            time.sleep(2)  # For the outcome to reach the settle queue.
        site.kill(worker)
        if self.postgres:
            self.postgres.start()
            ready = f"{site.http_url}/readyz"
            wait_until(lambda: httpx.get(ready, trust_env=False, timeout=30).is_success)

    def _queue_with_no_worker(self):
        self._submit("first due paced post", POST)
        self._submit("second due paced post", POST)
        self._submit("due unpaced post", CHAT)
        self._submit("due direct message", CHAT, to=[ANA])
        self._submit("due text", TEXT)
        self._submit("post for five minutes on", POST, send_at=_in(minutes=5))
        self._submit("post for tomorrow", POST, send_at=_in(days=1))
        self._submit("text for tomorrow", TEXT, send_at=_in(days=1))
        self.site.cli("pause", "--tenant", "globex", LOGNAME="operator")
        self._submit("paused post", CHAT, tenant="globex")

    def _submit(self, key, kind, **fields):
        """Returns its first delivery."""
        body = {"tenant": "acme", "key": key, "data": {"text": key}, **kind, **fields}
        result = self.call("POST", "/v1/requests", body)
        self.requests[key] = {"id": result["id"], "body": body}
        return result["notices"][0]["deliveries"][0]

    def _send(self, key, kind, status, **fields):
        delivery = self._submit(key, kind, **fields)
        self._wait_for(key, status)
        return delivery

    def _meet_trouble(self, key, kind, **fields):
        self._submit(key, kind, **fields)
        wait_until(lambda: self._deliveries(key)[0]["reason"], what=key)

    def _withdraw(self, delivery):
        self.call("POST", f"/v1/requests/{delivery['request']}/withdraw")

    def _wait_for(self, key, status):
        def has_it():
            statuses = {delivery["status"] for delivery in self._deliveries(key)}
            return status in statuses and statuses <= {status, "skipped", "failed"}

        wait_until(has_it, what=f"{key} to be {status}")

    def _deliveries(self, key):
        return self.call("GET", f"/v1/deliveries?key={key}")["items"]


def _in(**wait):
    return (datetime.now(UTC) + timedelta(**wait)).isoformat(timespec="seconds")
