"""Has the stand-in providers mishandle a share of their calls."""

from collections import Counter

from handbell.standins import SlackStandIn
from handbell.standins.faults import Drip, Drop, Hang, RateLimit, RawAnswer

SHARE = 0.04
SENDS = {
    "drops the connection before storing": Drop(stored=False),
    "drops the connection after storing": Drop(stored=True),
    "answers 500 without storing": RawAnswer(500),
    "answers 500 after storing": RawAnswer(500, stored=True),
    "drips its answer, in time": Drip(0.3),
    "drips its answer past the deadline": Drip(30),
    "stores, then never answers": Hang(stored=True),
    "answers 429": RateLimit("0.1"),
}
OTHER_CALLS = {
    "drops a look-up, a poll or an opening": Drop(stored=False),
    "answers 500 to one of those": RawAnswer(500),
    "answers 429 to one of those": RateLimit("0.1"),
}


class Providers:
    def __init__(self, site, dice, density):
        self.injected = Counter(dict.fromkeys([*SENDS, *OTHER_CALLS], 0))
        self.next_post_meets = None  # A fault. None again once a post has met it.
        self._dice, self._share = dice, SHARE * density
        self._stand_ins = (site.slack, site.twilio)
        site.slack.page_size = 50
        site.twilio.retry_delay = 1
        for stand_in in self._stand_ins:
            stand_in.latency = 0.02
            stand_in.fault_picker = self._pick

    def heal(self):
        for stand_in in self._stand_ins:
            stand_in.fault_picker = None

    def are_in_a_call(self):
        return any(stand_in.in_flight for stand_in in self._stand_ins)

    def release(self):
        for stand_in in self._stand_ins:
            stand_in.release()

    def _pick(self, call):
        if self.next_post_meets and call.method == SlackStandIn.send_method:
            fault, self.next_post_meets = self.next_post_meets, None
            return fault
        if self._dice.random() >= self._share:
            return None
        is_send = call.method in (stand_in.send_method for stand_in in self._stand_ins)
        faults = SENDS if is_send else OTHER_CALLS
        name = self._dice.choice(list(faults))
        self.injected[name] += 1
        return faults[name]
