"""The judge's checks of digests, fallbacks, batches and the inbox."""

from collections import Counter, defaultdict

from storage import inbox
from storage.batching import batch_counts

from .records import Message
from .traffic import PEOPLE, TOKENS, message_for

_HAVE_REASONS = ("skipped", "cancelled", "expired", "failed")


def digest_cases(timed, digests, copies, in_doubt, asked, entries):
    """`digests` are those that the providers hold, each with its provider's id."""
    recorded = defaultdict(set)  # What the database says that each digest's notice carries.
    for delivery, notice, request in entries:
        if delivery.digest:
            message = message_for(delivery.channel, delivery.tenant, notice.name, request.key)
            recorded[delivery.digest].add(message)
    notice_of = {one.reference: one.notice_id for one, _, _ in entries if one.notice_id in recorded}

    def is_misrecorded(digest, id):
        listed = digest.carried()
        if digest.stated_count() != len(listed):
            return True
        if id in notice_of:
            return recorded[notice_of[id]] != set(listed)
        return not in_doubt.issuperset(listed)

    comments = [one for one in asked if one.text in timed.window_of]
    return {
        "comments not carried exactly once": [
            one for one in comments if copies[one] > 1 or not (copies[one] or one in in_doubt)
        ],
        "digests that merge windows": [
            digest
            for digest, _ in digests
            if len({timed.window_of.get(one.text) for one in digest.carried()}) > 1
        ],
        "digests that the database contradicts": [
            digest for digest, id in digests if is_misrecorded(digest, id)
        ],
    }


def called_off_cases(timed, recorded, copies):
    def went_after_the_answer(message):
        delivery = recorded.get(message)
        if not delivery or delivery.id not in timed.attempt_at_the_answer:
            return False
        attempt = timed.attempt_at_the_answer[delivery.id]
        return delivery.attempt_id not in (None, attempt) or (copies[message] and not attempt)

    late = list(filter(went_after_the_answer, timed.may_be_cancelled))
    return {
        "fallbacks claimed or sent after reading": [one for one in late if one in timed.fallbacks],
        "claimed or sent after a batch's withdrawal": [
            one for one in late if one not in timed.fallbacks
        ],
        "reached twice in a batch": [
            one for messages in timed.batches.values() for one in messages if copies[one] > 1
        ],
    }


def miscounted_batches(timed, entries):
    notices, deliveries = defaultdict(set), defaultdict(Counter)
    for one, notice, request in entries:
        if request.batch:
            reason = one.reason if one.status in _HAVE_REASONS else None
            notices[one.tenant, request.batch].add(notice.id)
            deliveries[one.tenant, request.batch][one.channel, one.status, reason or ""] += 1
    wrong = []
    for key in timed.batches:
        counts = batch_counts.read(*key)
        counted = {(c.channel, c.status, c.reason): c.deliveries for c in counts.deliveries}
        if (counts.notices, counted) != (len(notices[key]), deliveries[key]):
            wrong.append(f"{key} says {counts}, but holds {dict(deliveries[key])}")
    return wrong


def wrong_inbox_items(timed, for_inboxes):
    """Each shows once, unless its batch was withdrawn."""
    shown = Counter(
        (tenant, name, item.body)
        for tenant in TOKENS
        for name in PEOPLE
        for item in inbox.page(tenant, name, len(for_inboxes) + 1, None, only_unread=False).items
    )
    wanted = Counter(one for one in for_inboxes if (one[0], one[2]) not in timed.withdrawn)
    return [Message(*one) for one in (shown - wanted) + (wanted - shown)]
