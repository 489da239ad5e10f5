"""What `submit --dry-run` does with a file's requests."""

import sys

from actors.runtime import logs
from handbell import offline, preview
from handbell.cli.output import inert, print_json
from notices.errors import Refusal
from notices.plan import Plan, PlannedNotice
from notices.request import Request
from notices.routing import Resolution, Verdict

_RECIPIENTS_NAMED = 3


class DryRun:
    def __init__(self, as_json: bool) -> None:
        logs.configure()
        self._intake = offline.OfflineIntake()
        self._as_json = as_json
        self._unknowns: dict[str, None] = {}  # A set that keeps its order.

    def take(self, requests: list[tuple[int, Request]], refusals: list[tuple[int, str]]) -> None:
        for line, request in requests:
            try:
                plan = self._intake.plan(request)
            except Refusal as refusal:
                refusals.append((line, str(refusal)))
                continue
            if self._as_json:
                print_json([{"line": line, **offline.view(plan), "dry_run": True}])
            else:
                print(inert(f"line {line}  ok  {self._summary(plan)}"))
        sys.stdout.flush()

    def finish(self, read: int, refused: int) -> None:
        if not self._as_json:
            counts = f"{read - refused:,} would be accepted, {refused:,} refused"
            print(*self._unknowns, f"A dry run: nothing was stored. {counts}.", sep="\n")

    def _summary(self, plan: Plan) -> str:
        named = [self._routing(notice) for notice in plan.notices[:_RECIPIENTS_NAMED]]
        others = len(plan.notices) - len(named)
        return "; ".join([*named, f"and {others:,} more"] if others else named)

    def _routing(self, notice: PlannedNotice) -> str:
        phrases = []
        for channel in preview.channels_of(notice):
            routed = notice.resolutions[channel]
            verdict = offline.verdict(routed)
            if verdict == offline.UNKNOWN:
                self._unknowns[f"{channel} is unknown in a dry run. {routed.explanation}"] = None
            reason = f" ({routed.reason})" if verdict == Verdict.SKIPPED else ""
            phrases.append(f"{channel} {verdict}{reason}{_waits(routed)}")
        return f"{notice.recipient.name}: {', '.join(phrases) or 'no channel reaches them'}"


def _waits(routed: Resolution) -> str:
    waits = {"fallback": routed.delay, "digest": routed.window, "quiet hours": routed.not_before}
    named = ", ".join(name for name, wait in waits.items() if wait)
    return f" (waits: {named})" if named else ""
