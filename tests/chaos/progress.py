"""Watches each tenant's traffic, by channel and priority, for a stall that the end would hide."""

import time
from collections import OrderedDict, defaultdict
from contextlib import contextmanager

from storage.engine import database

from .records import stored
from .stories import story_now
from .traffic import message_for

_CHECK_SECONDS = 0.25
_IN_DOUBT = """
    WITH doubted AS (
        SELECT * FROM deliveries WHERE status = 'ambiguous' AND channel IN ('text', 'email'))
    SELECT one.channel, one.tenant, notices.name, COALESCE(requests.batch, requests.key) FROM (
        SELECT channel, tenant, notice_id FROM doubted UNION ALL
        SELECT channel, tenant, notice_id FROM deliveries
        WHERE digest IN (SELECT notice_id FROM doubted)) AS one
    JOIN notices ON notices.id = one.notice_id
    JOIN requests ON requests.id = notices.request_id
"""


class Progress:
    """A flow moves when a provider stores one of its messages. Handbell's word does not count."""

    def __init__(self, site, relay, traffic, stall_seconds):
        self.stalls = []
        self.longest_wait = 0
        self.stalled_flows = set()
        self._site, self._relay = site, relay
        self._traffic, self._stall_seconds = traffic, stall_seconds
        self._waiting = defaultdict(OrderedDict)  # For each flow, when each message was accepted.
        self._moved_at = defaultdict(float)
        self._arrived = set()
        self._posts_seen = self._texts_seen = self._mails_seen = 0
        self._checked_at = self._excused_seconds = 0
        self._is_excused = False

    @contextmanager
    def excused(self):
        """While a server cannot be reached, time does not count."""
        began, self._is_excused = time.monotonic(), True
        try:
            yield
        finally:
            self._excused_seconds += time.monotonic() - began
            self._is_excused = False

    def tend(self):
        now = time.monotonic() - self._excused_seconds
        if self._is_excused or now < self._checked_at + _CHECK_SECONDS:
            return
        self._checked_at = now
        while self._traffic.newly_accepted:
            message = self._traffic.newly_accepted.popleft()
            if message not in self._arrived:
                self._waiting[self._traffic.flow_of[message]][message] = now
        for message in self._new_arrivals():
            self._note_arrival(message, now)
        for flow in self._waiting.keys() - self.stalled_flows:
            if self._wait_of(flow, now) > self._stall_seconds:
                self._judge(flow, now)

    def waiting(self):
        return sum(map(len, self._waiting.values()))

    def _new_arrivals(self):
        posts = self._site.slack.posts[self._posts_seen :]
        texts = self._site.twilio.messages[self._texts_seen :]
        mails = self._relay.mails[self._mails_seen :]
        self._posts_seen += len(posts)
        self._texts_seen += len(texts)
        self._mails_seen += len(mails)
        return [one for message, _ in stored(posts, texts, mails) for one in message.carried()]

    def _note_arrival(self, message, now):
        self._arrived.add(message)
        if flow := self._traffic.flow_of.get(message):
            if accepted_at := self._waiting[flow].pop(message, None):
                wait = now - max(accepted_at, self._moved_at[flow])
                self.longest_wait = max(self.longest_wait, wait)
            self._moved_at[flow] = now
            self.stalled_flows.discard(flow)

    def _wait_of(self, flow, now):
        oldest = next(iter(self._waiting[flow].values()), now)
        return now - max(oldest, self._moved_at[flow])

    def _judge(self, flow, now):
        # A text or a mail in doubt is never sent again, so it is no longer due.
        for row in database.rows(_IN_DOUBT):
            self._waiting[flow].pop(message_for(*row), None)
        if self._wait_of(flow, now) > self._stall_seconds:
            (channel, tenant, priority), waiting = flow, self._waiting[flow]
            self.stalled_flows.add(flow)
            oldest = story_now(next(iter(waiting)), channel, tenant)
            self.stalls.append(
                f"nothing of {tenant}'s arrived on {channel} for {self._stall_seconds} s, "
                f"with {len(waiting)} {priority} ones due, such as {oldest}"
            )
            print(f"  Stalled: {self.stalls[-1]}", flush=True)
