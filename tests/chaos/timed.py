"""Seeded digests, fallbacks and batches, with the readings and withdrawals that race them."""

import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from queue import PriorityQueue

from storage import inbox_marks
from storage.batching import batches
from storage.reads import history

from .traffic import FALLBACK_SECONDS, PEOPLE, TOKENS

_COMMENTS_A_ROUND = 12  # Fewer than a digest lists, so that each names all that it carries.
_READ_SHARE, _WITHDRAWN_SHARE = 0.6, 0.4
_READ_AT_ONCE = 3  # The others queue behind intake, and on a busy machine may all be late.


class Timed:
    def __init__(self, traffic, dice):
        self.window_of = {}  # For each comment: its tenant, person and thread.
        self.fallbacks = set()
        self.batches = {}  # The messages of each, by its tenant and name.
        self.withdrawn = set()  # Tenants and names.
        self.may_be_cancelled = {}  # For each such message, the one reason that is right.
        # Each delivery's attempt just after its reading or withdrawal was answered. No clock is
        # involved, so the steps of the clocks cannot blur it.
        self.attempt_at_the_answer = {}
        self._traffic, self._dice = traffic, dice
        self._asked = Counter()
        self._numbers, self._comments, self._turns = count(), count(), count()
        self._readings = count()
        self._windows = []
        self._clients = ThreadPoolExecutor(2)  # Two, so that a batch's requests race each other.
        self._jobs, self._later = deque(), PriorityQueue()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._clients.shutdown(wait=False, cancel_futures=True)

    def raise_to(self, messages):
        comments = []
        while self._asked["digests"] < 0.4 * messages:
            comments.append(self._comment())
        self._traffic.submit(comments)
        while self._asked["fallbacks"] < 0.15 * messages:
            self._nudge()
        while self._asked["batches"] < 0.45 * messages:
            self._batch()

    def trickle(self):
        self._traffic.submit([self._comment(), self._comment()])

    def tend(self):
        while self._later.queue and self._later.queue[0][0] < time.monotonic():
            self._start(self._later.get()[-1])
        while self._jobs and self._jobs[0].done():
            self._jobs.popleft().result()

    def is_done(self):
        return not self._jobs and self._later.empty()

    def _comment(self):
        """A round's windows differ from its first in one way each, so that any merge would show."""
        if (number := next(self._comments)) % _COMMENTS_A_ROUND == 0:
            tenant, other_tenant = self._dice.sample(list(TOKENS), 2)
            name, other_name = self._dice.sample(PEOPLE, 2)
            thread = f"t{number}"
            self._windows = [
                (tenant, name, thread),
                (other_tenant, name, thread),
                (tenant, other_name, thread),
                (tenant, name, f"{thread}b"),
            ]
        [window] = self._dice.choices(self._windows, [3, 1, 1, 1])
        tenant, name, thread = window
        request, messages = self._traffic.ask(
            tenant, "comment", [name], f"c{number}", thread=thread
        )
        self.window_of[f"c{number}"] = window
        self._asked["digests"] += len(messages)
        return request, messages

    def _nudge(self):
        dice, text = self._dice, f"nudge {next(self._numbers)}"
        tenant = dice.choice(list(TOKENS))
        request, messages = self._traffic.ask(tenant, "nudge", [dice.choice(PEOPLE)], text)
        self.fallbacks.update(messages)
        self._asked["fallbacks"] += len(messages)
        if dice.random() < _READ_SHARE:
            self.may_be_cancelled.update(dict.fromkeys(messages, "read"))
            delay = dice.uniform(0, 1.5 * FALLBACK_SECONDS)
            if next(self._readings) < _READ_AT_ONCE:
                delay = 0
            self._start(partial(self._submit_and_then, [request], delay, self._read))
        else:
            self._traffic.submit([(request, messages)])

    def _batch(self):
        """Three requests that share recipients, and the first of them again."""
        dice, number = self._dice, next(self._numbers)
        tenant, name, people = dice.choice(list(TOKENS)), f"news-{number}", dice.sample(PEOPLE, 12)
        first, second, third = parts = [
            self._traffic.ask(tenant, "news", names, name, batch=name, key=f"{name} part {part}")
            for part, names in enumerate([people[:8], people[4:], people[2:10]])
        ]
        messages = self.batches[tenant, name] = {one for _, its in parts for one in its}
        self._asked["batches"] += len(messages)
        if dice.random() < _WITHDRAWN_SHARE or len(self.batches) == 1:
            self.withdrawn.add((tenant, name))
            self.may_be_cancelled.update(dict.fromkeys(messages, "withdrawn"))
            requests = [request for request, _ in [*parts, first]]
            delay = dice.choice([0, dice.uniform(0, 0.5)])
            self._start(partial(self._submit_and_then, requests, delay, self._withdraw))
        else:
            for requests in ([first], [second, third], [first]):
                self._start(partial(self._traffic.submit_now, requests))

    def _submit_and_then(self, requests, delay, call_off):
        answers = [self._traffic.submit_now([(request, [])])[0].stored for request in requests]
        ids = [one.id for stored in answers for _, its in stored.notices for one in its]
        job = partial(call_off, answers[0], ids)
        if delay:
            self._later.put((time.monotonic() + delay, next(self._turns), job))
        else:
            job()

    def _read(self, stored, ids):
        [(notice, _)] = stored.notices
        if self._traffic.insist(inbox_marks.mark_read, notice.id, notice.tenant):
            self._note_attempts(ids)

    def _withdraw(self, stored, ids):
        """Its notices are left to the workers, as when the command is killed after its mark."""
        self._traffic.insist(batches.withdraw, stored.request.tenant, stored.request.batch, None)
        self._note_attempts(ids)

    def _note_attempts(self, ids):
        for delivery, _, _ in self._traffic.insist(history.entries_of, ids):
            self.attempt_at_the_answer[delivery.id] = delivery.attempt_id

    def _start(self, job):
        self._jobs.append(self._clients.submit(job))
