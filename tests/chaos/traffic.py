"""Seeded requests, and the posts, texts and mails that each must turn into."""

import json
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import NamedTuple

from handbell import intake, tenants
from notices.errors import Unavailable
from notices.request import parse_request

from ..support.site import HQ_TOKEN
from . import doomed
from .doomed import phone_of, slack_user_of

TOKENS = {tenant: f"xoxb-{tenant}" for tenant in ("acme", "globex", "initech", "umbrella")}
HQ_ROOMS = {f"room{n}": f"CHQ{n}" for n in range(16)}
TENANT_ROOMS = {f"room{n}": f"COWN{n}" for n in range(4)}
PEOPLE = range(20)
RELAY = "relay"  # The account that every mail goes through.
TYPES = {  # The channels of each, and its share of the requests.
    "hq_room": (["hq"], 40),
    "own_room": (["slack"], 20),
    "both_rooms": (["hq", "slack"], 10),
    "direct": (["slack"], 15),
    "sms": (["text"], 5),
    "everywhere": (["console", "email", "slack", "text"], 10),
    "mail": (["email"], 0),  # Asked for by a count of its own.
}
_REQUESTS_A_BATCH = 10


class Message(NamedTuple):
    """As a provider's record identifies it. No two deliveries ask for the same one."""

    account: str
    destination: str
    text: str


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
        self.flow_of = {}  # The channel and the tenant of each message that must arrive.
        self.asked = self.flow_of.keys()
        self.mails = set()  # Those of them that are mails.
        self.doomed = set()  # The messages that cannot.
        self.newly_accepted = deque()
        self._has_doomed, self._has_mail = has_doomed, has_mail
        self._site, self._dice = site, dice
        self._numbers = count()
        self._client = ThreadPoolExecutor(1)
        self._batches = []
        self._is_over = False

    def __enter__(self):
        types = {name: {"channels": TYPES[name][0], "body": "{{ text }}"} for name in TYPES}
        self._site.configure(channels={"hq": {"rooms": HQ_ROOMS | doomed.ROOMS}}, types=types)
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
        while self._posts_and_texts() < deliveries:
            if self._has_doomed and self._dice.random() < doomed.SHARE:
                requests.append(self._doomed_request(self._dice.choice(list(doomed.TYPE_FOR))))
            [type] = self._dice.choices(list(TYPES), [share for _, share in TYPES.values()])
            requests.append(self._healthy_request(type))
        while self._has_mail and len(self.mails) < mails:
            place = self._dice.randint(0, len(requests))
            requests.insert(place, self._healthy_request("mail"))
        for start in range(0, len(requests), _REQUESTS_A_BATCH):
            batch = requests[start : start + _REQUESTS_A_BATCH]
            self._batches.append(self._client.submit(self._submit, batch))

    def trickle(self):
        self.raise_to(self._posts_and_texts() + 4, len(self.mails) + 1)

    def ask_for_mails(self, how_many):
        """Returns them."""
        before = set(self.mails)
        self.raise_to(mails=len(before) + how_many)
        return self.mails - before

    def is_all_accepted(self):
        while self._batches and self._batches[0].done():
            self._batches.pop(0).result()
        return not self._batches

    def _posts_and_texts(self):
        return len(self.asked) - len(self.mails)

    def _healthy_request(self, type):
        """A request, and the messages that it must turn into."""
        dice = self._dice
        tenant, how_many = dice.choice(list(TOKENS)), dice.choice([1, 1, 1, 2, 4])
        if "room" in type:
            names = dice.sample(list(HQ_ROOMS if type == "hq_room" else TENANT_ROOMS), how_many)
        else:
            names = [f"P{n:02}" for n in dice.sample(PEOPLE, how_many)]
        request, flows = self._request(tenant, type, names)
        self.flow_of.update(flows)
        self.mails.update(message for message in flows if message.account == RELAY)
        return request, list(flows)

    def _doomed_request(self, name):
        request, flows = self._request("acme", doomed.TYPE_FOR[name], [name])
        self.doomed.update(flows)
        return request, []

    def _request(self, tenant, type, names):
        number = next(self._numbers)
        text = f"message {number}" if number % 5 else f"message *{number}*"  # Slack gets a block.
        to = [{"room": name} if "room" in type else _person(name) for name in names]
        flows = {
            message: (channel, tenant)
            for name in names
            for channel in TYPES[type][0]
            if self._has_mail or channel != "email"
            if (message := message_for(channel, tenant, name, text))
        }
        fields = {"tenant": tenant, "type": type, "key": text, "to": to, "data": {"text": text}}
        return parse_request(json.dumps(fields).encode()), flows

    def _submit(self, batch):
        # As a client would: the same keys again, not knowing whether the first try was stored.
        while not self._is_over:
            try:
                answers = intake.submit_many(self._site.service, [request for request, _ in batch])
            except Unavailable:
                time.sleep(0.1)
            else:
                assert all(isinstance(answer, intake.Submission) for answer in answers), answers
                self.newly_accepted.extend(one for _, messages in batch for one in messages)
                return


def _person(name):
    return {
        "person": name,
        "email": _email_of(name),
        "phone": phone_of(name),
        "slack_user": slack_user_of(name),
    }


def _email_of(person):
    return f"{person}@example.com"
