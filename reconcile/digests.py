"""Closes digests' windows. Any number of processes may do so at once."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from channels import catalog
from channels.config import Settings
from channels.installed import InstalledChannels
from notices import lifecycle
from notices.decision import Decision, Wait, Wishes
from notices.delivery import DIGEST, Delivery, Event
from notices.digest import MAX_ITEMS_SHOWN
from notices.digest_plan import Gathered, plan_digest
from notices.errors import Refusal, Unavailable
from notices.people import completed, stored_as
from notices.plan import Plan
from notices.request import Recipient
from notices.routing import Route, Skip
from notices.status import Status
from storage import digest_windows, intake, restores, wishes, words
from storage.change import Change, changing_deliveries
from storage.digest_windows import DigestItem
from storage.engine import database
from storage.reads import history

log = logging.getLogger(__name__)

_LONE = "Its window closed with nothing else in it, so it goes as itself."
_UNRENDERED = "Its digest could not be rendered, so it goes as itself ({cause})."


class _Addressed(NamedTuple):
    """Whom a window's message is for, and what is stored of their wishes."""

    first: Delivery
    given: Recipient
    route: Route
    wished: Wishes

    def decide(self, moment: float) -> Decision:
        first = self.first
        return self.wished.decide(
            first.tenant, self.given, first.channel, first.terms, self.route, moment
        )


@dataclass(frozen=True)
class Closer:
    settings: Settings
    installed: InstalledChannels

    def close_due(self, has_time: Callable[[], bool]) -> int:
        """Returns how many windows it closed."""
        closed = 0
        while has_time():
            keys = digest_windows.due()
            just_closed = sum(self._close_or_put_off(key) for key in keys if has_time())
            closed += just_closed
            if not just_closed:
                break
        return closed

    def _close_or_put_off(self, key: str) -> bool:
        try:
            return self._close(key)
        except Unavailable:
            raise
        except Exception:
            log.exception("a digest's window was left open", extra={"stage": "digests"})
            self._put_off_for_a_sweep(key)
            return False

    def _close(self, key: str) -> bool:
        if not (found := self._opener(key)):
            return False
        opener, whom = found
        is_restored = restores.noticed_at() is not None
        with database.transaction():
            if not digest_windows.try_to_lock(key) or digest_windows.first_item(key) != opener:
                return False
            now = database.now()
            closes_at = _close_of(opener, whom, now)
            if is_restored and restores.kept_back_among(_ids_before(key, closes_at)):
                self._put_off_for_a_sweep(key)
                return False
            if closes_at > now:
                _keep_open(key, closes_at)
                return False
            items = digest_windows.items_before(key, closes_at)
            ids = [item.delivery_id for item in items]
            with changing_deliveries(ids) as change:
                self._settle(change, _waiting(change, ids), whom)
                requests = {item.request_id for item in items}
                database.execute(*words.locking(requests), *digest_windows.deleting(items))
        return True

    def _opener(self, key: str) -> tuple[DigestItem, _Addressed] | None:
        """Drops those ahead of it that ended before they came due, and so never joined."""
        while (item := digest_windows.first_item(key)) and (whom := self._addressed(item)):
            if whom.first.status is Status.QUEUED or whom.first.updated_at >= item.joins_at:
                return item, whom
            with database.transaction():
                database.execute(
                    *words.locking([item.request_id]), *digest_windows.deleting([item])
                )
        return None

    def _addressed(self, opener: DigestItem) -> _Addressed | None:
        """This runs the adapters' code, which must not happen under a lock."""
        for first, notice, _, recipient in history.peek([opener.delivery_id]):
            adapters = self.installed.for_deliveries([first])
            route = adapters.reach(first.channel, first.tenant, recipient)
            if isinstance(route, Skip):  # The gate will say so, unless another worker can route it.
                route = Route(first.address or "", first.lane)
            wished = wishes.read([(first.tenant, recipient, route)], self.settings.people)
            return _Addressed(first, notice.recipient, route, wished)
        return None

    def _settle(self, change: Change, waiting: list[Delivery], whom: _Addressed) -> None:
        decision, left = whom.decide(change.now), []
        for delivery in waiting:
            status = change.notice_of(delivery).status
            if unwanted := lifecycle.called_off(delivery, status, change.now):
                change.save(unwanted)
            elif isinstance(decision, Skip):
                skipped = lifecycle.moved(delivery, Status.SKIPPED, decision.reason)
                change.save(skipped, decision.explanation)
            else:
                left.append(delivery)
        if len(left) <= 1:
            _send_as_themselves(change, left, _LONE)
            return
        try:
            plan = self._plan(change, left, whom)
        except Refusal as refusal:
            fields = {"stage": "digests", "delivery": left[0].id, "type": left[0].terms.type}
            log.warning("a digest could not be rendered; its notices go one by one", extra=fields)
            _send_as_themselves(change, left, _UNRENDERED.format(cause=refusal))
            return
        digest_id = intake.add_digest(change, plan)
        for delivery in left:
            change.save(lifecycle.digested(delivery, digest_id))

    def _plan(self, change: Change, left: list[Delivery], whom: _Addressed) -> Plan:
        first = left[0]
        given = change.notice_of(first).recipient
        gathered = Gathered(
            deliveries=left,
            items=digest_windows.data_of([one.id for one in left[:MAX_ITEMS_SHOWN]]),
            first_words=words.read([first.words_id], with_parts=True)[first.words_id],
            given=given,
            recipient=completed(given, stored_as(given, first.tenant, whom.wished.people)),
            route=whom.route,
        )
        notice_type = self.settings.types.get(first.terms.type)
        return plan_digest(gathered, notice_type, self.settings.people, catalog.render)

    def _put_off_for_a_sweep(self, key: str) -> None:
        digest_windows.look_again_at(database.now() + self.settings.delivery.sweep_seconds, key)


def _ids_before(key: str, moment: float) -> list[str]:
    return [item.delivery_id for item in digest_windows.items_before(key, moment)]


def _waiting(change: Change, ids: list[str]) -> list[Delivery]:
    return [one for one in change.among(ids, Status.QUEUED) if one.waits_for == DIGEST]


def _keep_open(key: str, closes_at: float) -> None:
    ids = digest_windows.expecting_another_close(key, closes_at)
    with changing_deliveries(ids) as change:
        digest_windows.look_again_at(closes_at, key)
        for delivery in _waiting(change, ids):
            change.save(lifecycle.until_window_closes(delivery, closes_at))


def _send_as_themselves(change: Change, deliveries: list[Delivery], why: str) -> None:
    for delivery in deliveries:
        change.save_with(lifecycle.as_itself(delivery, change.now), Event("alone", change.now, why))


def _close_of(opener: DigestItem, whom: _Addressed, now: float) -> float:
    """Never inside quiet hours, whether it was due in them or is late."""
    closes_at = opener.closes_at
    for moment in (closes_at, max(closes_at, now)):
        if isinstance(decision := whom.decide(moment), Wait):
            closes_at = decision.until
    return closes_at
