"""Seeded requests, and the posts, texts and mails that each must turn into."""

import json
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from handbell import intake, tenants
from notices.errors import Unavailable
from notices.request import parse_request

from ..support.site import HQ_TOKEN
from . import doomed
from .doomed import phone_of, slack_user_of
from .records import DIGEST_BODY, RELAY, Message

TOKENS = {tenant: f"xoxb-{tenant}" for tenant in ("acme", "globex", "initech", "umbrella")}
HQ_ROOMS = {f"room{n}": f"CHQ{n}" for n in range(16)}
TENANT_ROOMS = {f"room{n}": f"COWN{n}" for n in range(4)}
PEOPLE = [f"P{n:02}" for n in range(20)]
TYPES = {  # The channels of each, and its share of the requests.
    "hq_room": (["hq"], 40),
    "own_room": (["slack"], 20),
    "both_rooms": (["hq", "slack"], 10),
    "direct": (["slack"], 15),
    "sms": (["text"], 5),
    "everywhere": (["console", "email", "slack", "text"], 10),
    "mail": (["email"], 0),  # Asked for by a count of its own.
    "comment": (["console", "email", "slack", "text"], 0),  # `Timed` asks for these three.
    "nudge": (["console", "email", "text"], 0),
    "news": (["console", "email", "slack"], 0),
}
FALLBACK_SECONDS = 1
_SETTINGS = {
    "both_rooms": {"priority": "urgent"},
    "sms": {"priority": "urgent"},
    "comment": {"digest": {"window_seconds": 1, "by": "thread", "body": DIGEST_BODY}},
    "nudge": {"unless_read_within_seconds": dict.fromkeys(["email", "text"], FALLBACK_SECONDS)},
    "news": {"priority": "bulk"},
}
_REQUESTS_AT_ONCE = 25


def message_for(channel, tenant, name, text):
    """None on channels that reach no provider."""
    if channel == "hq":
        return Message(HQ_TOKEN, (HQ_ROOMS | doomed.ROOMS)[name], text)
    if channel == "slack":
        return Message(TOKENS[tenant], TENANT_ROOMS.get(name) or f"D{slack_user_of(name)}", text)
    if channel == "email":
        return Message(RELAY, _email_of(name), text)
    return Message("twilio", phone_of(name), text) if channel == "text" else None


class Traffic:
    """Submits on a thread of its own, so that intake meets the faults too."""

    def __init__(self, site, dice, has_doomed, has_mail):
        self.flow_of = {}  # The channel, tenant and priority of each message that is asked for.
        self.asked = self.flow_of.keys()
        self.doomed = set()  # The messages that cannot arrive.
        self.for_inboxes = set()  # The tenant, the person and the text of each.
        self._posts_and_texts = self._mails = 0
        self.newly_accepted = deque()
        self._has_doomed, self._has_mail = has_doomed, has_mail
        self._site, self._dice = site, dice
        self._numbers = count()
        self._client = ThreadPoolExecutor(1)
        self._submissions = deque()
        self._is_over = False

    def __enter__(self):
        types = {name: {"channels": TYPES[name][0], "body": "{{ text }}"} for name in TYPES}
        self._site.configure(channels={"hq": {"rooms": HQ_ROOMS | doomed.ROOMS}}, types=types)
        self._site.configure(types=_SETTINGS)
        for tenant, token in TOKENS.items():
            connection = {"token": token, "rooms": TENANT_ROOMS}
            tenants.connect_slack(self._site.service, tenant, connection)
        return self

    def __exit__(self, *error):
        self._is_over = True
        self._client.shutdown(cancel_futures=True)

    def raise_to(self, deliveries=0, mails=0):
        """Asks for more, until there have been this many posts and texts, and this many mails."""
        requests = []
        if self._has_doomed and not self.doomed:
            requests += map(self._doomed_request, list(doomed.TYPE_FOR) * doomed.BACKLOG)
        while self._posts_and_texts < deliveries:
            if self._has_doomed and self._dice.random() < doomed.SHARE:
                requests.append(self._doomed_request(self._dice.choice(list(doomed.TYPE_FOR))))
            [type] = self._dice.choices(list(TYPES), [share for _, share in TYPES.values()])
            requests.append(self._healthy_request(type))
        while self._has_mail and self._mails < mails:
            place = self._dice.randint(0, len(requests))
            requests.insert(place, self._healthy_request("mail"))
        self.submit(requests)
        return [message for _, messages in requests for message in messages]

    def trickle(self):
        self.raise_to(self._posts_and_texts + 4, self._mails + 1)

    def ask_for_mails(self, how_many):
        """Returns them."""
        return set(self.raise_to(mails=self._mails + how_many))

    def submit(self, requests):
        """Each comes with the messages that are due once it is accepted."""
        for start in range(0, len(requests), _REQUESTS_AT_ONCE):
            some = requests[start : start + _REQUESTS_AT_ONCE]
            self._submissions.append(self._client.submit(self.submit_now, some))

    def submit_now(self, requests):
        parsed = [request for request, _ in requests]
        answers = self.insist(intake.submit_many, self._site.service, parsed)
        assert all(isinstance(answer, intake.Submission) for answer in answers), answers
        self.newly_accepted.extend(one for _, messages in requests for one in messages)
        return answers

    def insist(self, call, *arguments):
        """As a client would: the same again, not knowing whether the first try was stored."""
        while True:
            try:
                return call(*arguments)
            except Unavailable:
                if self._is_over:
                    raise
                time.sleep(0.1)

    def is_all_accepted(self):
        while self._submissions and self._submissions[0].done():
            self._submissions.popleft().result()
        return not self._submissions

    def ask(self, tenant, type, names, text, **fields):
        """A request, and the messages that it must turn into. The caller submits it."""
        request, flows = self._request(tenant, type, names, text, **fields)
        self.flow_of.update(flows)
        if "console" in TYPES[type][0]:
            self.for_inboxes.update((tenant, name, text) for name in names)
        return request, list(flows)

    def _healthy_request(self, type):
        dice = self._dice
        tenant, how_many = dice.choice(list(TOKENS)), dice.choice([1, 1, 1, 2, 4])
        if "room" in type:
            names = dice.sample(list(HQ_ROOMS if type == "hq_room" else TENANT_ROOMS), how_many)
        else:
            names = dice.sample(PEOPLE, how_many)
        request, messages = self.ask(tenant, type, names, self._new_text())
        mails = sum(message.account == RELAY for message in messages)
        self._mails += mails
        self._posts_and_texts += len(messages) - mails
        return request, messages

    def _doomed_request(self, name):
        request, flows = self._request("acme", doomed.TYPE_FOR[name], [name], self._new_text())
        self.doomed.update(flows)
        return request, []

    def _new_text(self):
        number = next(self._numbers)
        return f"message {number}" if number % 5 else f"message *{number}*"  # Slack gets a block.

    def _request(self, tenant, type, names, text, thread=None, **more):
        to = [{"room": name} if "room" in type else _person(name) for name in names]
        priority = _SETTINGS.get(type, {}).get("priority", "normal")
        flows = {
            message: (channel, tenant, priority)
            for name in names
            for channel in TYPES[type][0]
            if self._has_mail or channel != "email"
            if (message := message_for(channel, tenant, name, text))
        }
        data = {"text": text, "thread": thread} if thread else {"text": text}
        fields = {"tenant": tenant, "type": type, "key": text, "to": to, "data": data, **more}
        return parse_request(json.dumps(fields).encode()), flows


def _person(name):
    return {
        "person": name,
        "email": _email_of(name),
        "phone": phone_of(name),
        "slack_user": slack_user_of(name),
    }


def _email_of(person):
    return f"{person}@example.com"
