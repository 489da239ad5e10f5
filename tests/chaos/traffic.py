"""Seeded requests, and the posts and texts that each must turn into."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import NamedTuple

from handbell import intake, tenants
from notices.errors import Unavailable
from notices.request import parse_request

from ..support.site import HQ_TOKEN

TOKENS = {tenant: f"xoxb-{tenant}" for tenant in ("acme", "globex", "initech", "umbrella")}
HQ_ROOMS = {f"room{n}": f"CHQ{n}" for n in range(16)}
TENANT_ROOMS = {f"room{n}": f"COWN{n}" for n in range(4)}
PEOPLE = range(20)
TYPES = {  # The channels of each, and its share of the requests.
    "hq_room": (["hq"], 40),
    "own_room": (["slack"], 20),
    "both_rooms": (["hq", "slack"], 10),
    "direct": (["slack"], 15),
    "sms": (["text"], 5),
    "everywhere": (["console", "email", "slack", "text"], 10),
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
        return Message(HQ_TOKEN, HQ_ROOMS[name], text)
    if channel == "slack":
        return Message(TOKENS[tenant], TENANT_ROOMS.get(name) or f"DU{name}", text)
    return Message("twilio", _phone(name), text) if channel == "text" else None


class Traffic:
    """Submits on a thread of its own, so that intake meets the faults too."""

    def __init__(self, site, dice):
        self.asked = set()
        self._site, self._dice = site, dice
        self._numbers = count()
        self._client = ThreadPoolExecutor(1)
        self._batches = []
        self._is_over = False

    def __enter__(self):
        types = {name: {"channels": TYPES[name][0], "body": "{{ text }}"} for name in TYPES}
        self._site.configure(channels={"hq": {"rooms": HQ_ROOMS}}, types=types)
        for tenant, token in TOKENS.items():
            connection = {"token": token, "rooms": TENANT_ROOMS}
            tenants.connect_slack(self._site.service, tenant, connection)
        return self

    def __exit__(self, *error):
        self._is_over = True
        self._client.shutdown(cancel_futures=True)

    def raise_to(self, deliveries):
        """Asks for more, until this many have been asked for in all."""
        requests = []
        while len(self.asked) < deliveries:
            requests.append(self._new_request())
        for start in range(0, len(requests), _REQUESTS_A_BATCH):
            batch = requests[start : start + _REQUESTS_A_BATCH]
            self._batches.append(self._client.submit(self._submit, batch))

    def is_all_accepted(self):
        while self._batches and self._batches[0].done():
            self._batches.pop(0).result()
        return not self._batches

    def _new_request(self):
        dice, text = self._dice, f"message {next(self._numbers)}"
        [type] = dice.choices(list(TYPES), [share for _, share in TYPES.values()])
        tenant, how_many = dice.choice(list(TOKENS)), dice.choice([1, 1, 1, 2, 4])
        if "room" in type:
            names = dice.sample(list(HQ_ROOMS if type == "hq_room" else TENANT_ROOMS), how_many)
            to = [{"room": name} for name in names]
        else:
            names = [f"P{n:02}" for n in dice.sample(PEOPLE, how_many)]
            to = [{"person": one, "phone": _phone(one), "slack_user": f"U{one}"} for one in names]
        for name in names:
            messages = {message_for(channel, tenant, name, text) for channel in TYPES[type][0]}
            self.asked |= messages - {None}
        fields = {"tenant": tenant, "type": type, "key": text, "to": to, "data": {"text": text}}
        return parse_request(json.dumps(fields).encode())

    def _submit(self, requests):
        # As a client would: the same keys again, not knowing whether the first try was stored.
        while not self._is_over:
            try:
                answers = intake.submit_many(self._site.service, requests)
            except Unavailable:
                time.sleep(0.1)
            else:
                assert all(isinstance(answer, intake.Receipt) for answer in answers), answers
                return


def _phone(person):
    return f"+120255501{person[1:]}"
