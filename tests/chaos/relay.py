"""A stand-in relay that mishandles a share of its mail, at every stage of the conversation."""

from collections import Counter
from itertools import cycle

from handbell.standins import SmtpStandIn, Stage
from handbell.standins.faults import Drip, Drop, Hang, Say

_NONSENSE = "<html>Bad gateway</html>"
_BEFORE_THE_DOT = {
    "drops the connection": Drop(stored=False),
    "stalls": Hang(stored=False),
    "talks nonsense": Say(_NONSENSE),
}
_AFTER_THE_DOT = {
    "keeps it and drops the connection": Drop(stored=True),
    "keeps it and stalls": Hang(stored=True),
    "keeps it and talks nonsense": Say(_NONSENSE, stored=True),
    "keeps it and answers too slowly": Drip(30),
    **_BEFORE_THE_DOT,
    "answers 451": Say("451 4.3.0 Try again later"),
}
# What each stage is called, the share of arrivals that meets a fault there, and its faults.
# Connections are kept alive, so the first two stages are seldom reached.
_STAGES = {
    Stage.GREETING: ("greeting", 0.04, _BEFORE_THE_DOT),
    Stage.EHLO: ("EHLO", 0.04, _BEFORE_THE_DOT),
    Stage.MAIL: ("MAIL", 0.01, _BEFORE_THE_DOT),
    Stage.RCPT: ("RCPT", 0.01, _BEFORE_THE_DOT),
    Stage.DATA: ("DATA", 0.01, _BEFORE_THE_DOT),
    Stage.BODY: ("mid-body", 0.01, _BEFORE_THE_DOT),
    Stage.DOT: ("dot", 0.025, _AFTER_THE_DOT),
}


class FaultyRelay(SmtpStandIn):
    """Each stage takes its faults in turn, so that even a short run meets most of them."""

    def __init__(self, dice, density):
        super().__init__()
        self.latency = 0.02
        self.injected = Counter(
            {f"{where}: {what}": 0 for where, _, faults in _STAGES.values() for what in faults}
        )
        self._chance, self._density = dice, density
        self._turns = {stage: cycle(faults) for stage, (_, _, faults) in _STAGES.items()}
        self._is_healed = False

    def heal(self):
        self._is_healed = True

    def fault_at(self, stage, recipient):
        where, share, faults = _STAGES[stage]
        if self._is_healed or self._chance.random() >= share * self._density:
            return None
        what = next(self._turns[stage])
        self.injected[f"{where}: {what}"] += 1
        return faults[what]
