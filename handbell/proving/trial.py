"""Has the workers send the test message, and follows it step by step."""

import time
from collections.abc import Iterator

from actors.service import Service
from channels.adapter import Adapter, CallFailed, Doubt
from channels.catalog import DECLARATIONS
from channels.hook import IncomingHook
from channels.proving import FAILED, PASSED, UNTRIED, Step
from handbell import actions, intake
from handbell.explaining.circumstances import Circumstances
from handbell.explaining.deliveries import explain
from handbell.explaining.reasons import Reader, in_plain_words
from handbell.proving import message
from notices.channel import TRAITS
from notices.delivery import Delivery, Event
from notices.errors import NotFound, SetupError
from notices.outcome import Absent, CannotTell, Found, Kind
from notices.routing import Skip
from notices.settings import PluginSettings
from notices.status import OPEN, SUCCEEDED, Status
from storage import counters, hook_confirmations
from storage.engine import database
from storage.reads import history
from storage.reads.history import Entry

_READ_EVERY_SECONDS = 0.1
_ASK_EVERY_SECONDS = 2
_SHORTEST_CALL_SECONDS = 2

_WITHDRAWN = "The test message is withdrawn, and is not tried again."
_CHECK_AND_REPEAT = "Run `handbell check` to try the credentials, then try again."
_ABSENT = (
    "The look-up says that it was never sent, so a message whose answer is lost could go twice. "
    "Give this command the same credentials as the workers. If it has them, report this to the "
    "adapter's authors."
)
_UNMATCHED = (
    "A report came meanwhile that matched no message. See that provider is set right in the "
    "channel's table, and that reports are passed on whole."
)


class Trial:
    """One destination's. Only the workers send, and what a provider is asked here is not stored."""

    def __init__(
        self, service: Service, destination: message.Destination, tenant: str, seconds: float
    ) -> None:
        self.delivery_id: str | None = None
        self._service, self._seconds = service, seconds
        self._channel = destination.channel
        self._declared = DECLARATIONS[self._channel]
        self._table = service.settings.channels.given().get(self._channel)
        self._plan = message.plan(service, destination, tenant, seconds)

    def steps(self, operator: str) -> Iterator[Step]:
        [notice] = self._plan.notices
        if (routed := notice.resolutions[self._channel]).reason:
            yield Step("accepted", FAILED, f"Nothing was sent. {routed.explanation}")
            return
        self._ends = time.monotonic() + self._seconds
        self._counted_before = counters.totals()
        stored = intake.store_planned(self._plan)
        [(_, [delivery])] = stored.notices
        self.delivery_id = delivery.id
        try:
            accepted = self._acceptance()
        finally:
            if self._delivery().status in OPEN:  # Or it would go when nobody expects it.
                actions.withdraw(stored.request.id, operator=operator)
        yield accepted
        if accepted.result == PASSED:
            try:
                yield from self._after_acceptance()
            except SetupError as error:
                yield Step("secrets", FAILED, f"This command needs the workers' secrets: {error}")

    def _acceptance(self) -> Step:
        for _ in self._rounds(_READ_EVERY_SECONDS):
            entry, events = self._entry(), self._events()
            delivery = entry.delivery
            is_taken = any(one.outcome == Kind.ACCEPTED or one.identity for one in events)
            if is_taken or delivery.status in SUCCEEDED:
                return Step("accepted", PASSED, f"The provider took it. It is {delivery.id}.")
            if delivery.status not in OPEN:
                return Step("accepted", FAILED, self._explained(entry))
            if blocked := next((one for one in events if one.outcome == Kind.BLOCKED), None):
                remedy = "Check the account, and the credentials that workers use."
                if meaning := self._declared.failures.get(blocked.detail or ""):
                    remedy = f"{meaning.cause} {meaning.remedy}"
                cause = f"The connection cannot be used ({blocked.detail})."
                return Step("accepted", FAILED, f"{cause} {remedy} {_WITHDRAWN}")
        cause = f"It was not accepted within {self._seconds:g} s. {self._explained(entry)}"
        return Step("accepted", FAILED, f"{cause} {_WITHDRAWN}")

    def _explained(self, entry: Entry) -> str:
        circumstances = Circumstances(self._service, Reader.SHELL, [entry.delivery])
        return explain(entry.delivery, entry.notice, circumstances)

    def _after_acceptance(self) -> Iterator[Step]:
        delivery, traits = self._delivery(), TRAITS[self._channel]
        adapters = self._service.installed.for_deliveries([delivery])
        adapter = adapters.get(self._channel, delivery.tenant)
        if isinstance(adapter, Skip):
            raise SetupError(adapter.explanation)
        adapter.credentials()
        yield from self._look_up(adapter, delivery)
        if delivery.reference:
            destination = delivery.latest_attempt.destination
            yield from adapter.inspect(destination, delivery.reference, self._timeout())
        if not traits.has_receipts:
            return
        to_poll = None
        if traits.is_polled:
            polled = self._poll(adapter, delivery)
            yield polled
            if polled.result == PASSED:
                to_poll = adapter
        reported = self._report()
        yield reported
        yield self._arrival(to_poll, hook_works=reported.result == PASSED)

    def _look_up(self, adapter: Adapter, delivery: Delivery) -> Iterator[Step]:
        """Asks just as the sweep would, had the provider's answer been lost."""
        attempt, advice = delivery.latest_attempt, self._declared.advice
        doubts = [Doubt(attempt.id, attempt.tried_at, attempt.lease_until)]
        for _ in self._rounds(_ASK_EVERY_SECONDS):
            answers = adapter.look_up(attempt.destination, doubts, database.now(), self._timeout())
            answer = answers[attempt.id]
            if not isinstance(answer, Absent):  # The provider's record may lag.
                break
        match answer:
            case Found():
                yield Step("look-up", PASSED, "It was found again, as after a lost answer.")
            case Absent():
                yield Step("look-up", FAILED, _ABSENT)
            case CannotTell("no_look_up"):
                yield Step("look-up", UNTRIED, "This adapter cannot ask its provider.")
            case CannotTell(code) if code not in advice.never_looked_up:
                cause = f"It was not found ({code}), so a message in doubt would stay ambiguous."
                remedy = advice.look_up_remedies.get(code, _CHECK_AND_REPEAT)
                yield Step("look-up", FAILED, f"{cause} {remedy}")

    def _poll(self, adapter: Adapter, delivery: Delivery) -> Step:
        if not delivery.reference:
            return Step("poll", UNTRIED, "The adapter gave no reference to ask about.")
        try:
            report = adapter.poll(delivery.reference, time.monotonic() + self._timeout())
        except CallFailed as failure:
            code = failure.code
        else:
            if report:
                return Step("poll", PASSED, f"Asked by its reference, it is {report.kind}.")
            if isinstance(self._table, PluginSettings):
                return Step("poll", UNTRIED, "This adapter does not poll, or has no word yet.")
            code = "unrecognised_answer"
        cause = f"The provider gave no status ({code}), so a lost receipt would stay lost."
        return Step("poll", FAILED, f"{cause} {_CHECK_AND_REPEAT}")

    def _report(self) -> Step:
        environment, public_url = self._service.environment, self._service.settings.http.public_url
        hooks = [hook for hook in self._declared.hooks if not isinstance(hook, IncomingHook)]
        if not any(hook.secret(self._table, environment, public_url) for hook in hooks):
            return Step("report", UNTRIED, self._declared.advice.reports_need)
        for _ in self._rounds(_READ_EVERY_SECONDS):
            # A poll's report names no attempt.
            if heard := [one.kind for one in self._events() if one.identity and one.attempt]:
                came = f"The provider called the hook and was let in. It said: {heard[-1]}."
                return Step("report", PASSED, came)
        cause = f"No report was taken within {self._seconds:g} s."
        return Step("report", FAILED, f"{cause} {self._why_no_report()}")

    def _why_no_report(self) -> str:
        advice, counted = self._declared.advice, counters.totals()

        def has_risen(*key: str) -> bool:
            return counted.get(key, 0) > self._counted_before.get(key, 0)

        if any(one.channel == self._channel for one in hook_confirmations.waiting()):
            return "The provider waits for you to confirm. `handbell status` shows the address."
        if has_risen("refused_callbacks"):
            return f"A hook refused a call meanwhile. {advice.if_report_refused}"
        if has_risen("unmatched_reports", self._channel):
            return _UNMATCHED
        return advice.if_no_report

    def _arrival(self, to_poll: Adapter | None, hook_works: bool) -> Step:
        for _ in self._rounds(_ASK_EVERY_SECONDS if to_poll else _READ_EVERY_SECONDS):
            delivery = self._delivery()
            status, code = delivery.status, delivery.reason
            if status is Status.SENT and to_poll and delivery.reference:
                try:
                    report = to_poll.poll(delivery.reference, time.monotonic() + self._timeout())
                except CallFailed:
                    continue
                if report and report.status:
                    status, code = report.status, report.code
            if status is Status.FAILED:
                return Step(
                    "delivered",
                    FAILED,
                    in_plain_words(self._channel, status, code or "", Reader.SHELL),
                )
            if status is Status.DELIVERED and (to_poll or hook_works):
                return Step("delivered", PASSED, "The provider says that it arrived.")
            if not to_poll and not hook_works:
                break
        return Step("delivered", UNTRIED, "No receipt says that it arrived. Look for it yourself.")

    def _rounds(self, pause: float) -> Iterator[None]:
        """One at once, and more until the time is up."""
        yield
        while (left := self._ends - time.monotonic()) > 0:
            time.sleep(min(pause, left))
            yield

    def _timeout(self) -> float:
        left = max(self._ends - time.monotonic(), _SHORTEST_CALL_SECONDS)
        return min(left, self._service.installed.timing(self._channel).call_timeout_seconds)

    def _entry(self) -> Entry:
        if entry := history.entry(self.delivery_id or ""):
            return entry
        raise NotFound("the test message was erased while it was being followed")

    def _delivery(self) -> Delivery:
        return self._entry().delivery

    def _events(self) -> list[Event]:
        return history.events(self.delivery_id or "")
