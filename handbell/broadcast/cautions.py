"""What will keep a broadcast from going out at once, which its counts alone would not show."""

from collections.abc import Iterator

from channels.installed import InstalledChannels
from handbell.broadcast.tally import Tally
from notices.daily_limit import limit_for
from notices.request import Request
from notices.terms import Priority
from notices.times import when
from storage.engine import database


def cautions_for(request: Request, tally: Tally, installed: InstalledChannels) -> Iterator[str]:
    if not tally.first or tally.people == tally.unreachable:
        return
    if request.send_at:
        moment = request.send_at.timestamp()
        if moment > database.now():
            yield f"Nothing is sent before {when(moment)}."
        else:
            yield f"--send-at is {when(moment)}, which has passed, so it delays nothing."
    priority = tally.first.terms.priority
    rest = "wait for later days" if priority is Priority.BULK else "are skipped as over_limit"
    for channel, counts in tally.channels.items():
        if limit := installed.daily_segments(channel):
            allowed = limit_for(priority, limit)
            verdict = "That is too few for this file. " if counts.segments > allowed else ""
            if counts.segments:
                yield (
                    f"The tenant's daily limit gives {priority} texts {allowed:,} segments, less "
                    f"what it has used that day. {verdict}Texts that do not fit {rest}."
                )
