"""Compares what was asked for with the providers' own records.

Handbell's database has no say in what was sent. It is read only to see that it tells the truth.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

from storage.reads import history

from . import timed_judge
from .doomed import GARBLED_NUMBER, phone_of
from .doubts import Doubts
from .records import RELAY, Message, stored
from .stories import story
from .traffic import message_for

# The workers are stopped in the middle of their tries, so one may be `sending`.
_UNSENT = ("failed", "ambiguous", "queued", "sending")


class Verdict(NamedTuple):
    figures: dict[str, int]
    violations: dict[str, list[str]]  # Under each heading, a line for each case.


def judge(site, relay, traffic, timed, calls_struck):
    """What is asked must arrive once. What is doomed cannot, and the record must show it.

    `calls_struck` is the most calls of one queue that kills and freezes can have interrupted.
    """
    asked, doomed = set(traffic.asked), traffic.doomed
    held = defaultdict(list)  # The provider's id for each copy.
    digests = []
    for message, id in stored(site.slack.posts, site.twilio.messages, relay.mails):
        for carried in message.carried():
            held[carried].append(id)
        if message.is_a_digest():
            digests.append((message, id))
    copies = Counter({message: len(ids) for message, ids in held.items()})

    entries = list(history.every_entry(history.Filter()))
    recorded = _deliveries_by_message(entries)
    status = defaultdict(str, {message: one.status for message, one in recorded.items()})
    texts = {message for message in asked if message.account == "twilio"}
    mails = {message for message in asked if message.account == RELAY}
    posts = asked - texts - mails
    in_doubt = {one for one in texts | mails if status[one] == "ambiguous"}
    mail_of = {recorded[mail]: mail for mail in mails & recorded.keys()}
    doubts = Doubts(relay, list(mail_of))
    after_the_dot = [mail_of[one] for one in doubts.after_the_dot]
    just_before_the_dot = [mail_of[one] for one in doubts.just_before_the_dot]

    called_off = {
        message
        for message, reason in timed.may_be_cancelled.items()
        if status[message] == "cancelled" and recorded[message].reason == reason
    }

    def is_misrecorded(message):
        if status[message] in ("delivered", "sent"):
            return recorded[message].reference not in held.get(message, ())
        return copies[message] and status[message] not in ("sending", "ambiguous")

    cases = {
        "posted twice": [message for message in posts if copies[message] > 1],
        "texted twice": [text for text in texts if copies[text] > 1] + _repeated_in_doubt(site),
        "mailed twice": [mail for mail in mails if copies[mail] > 1],
        "lost": [message for message in asked - in_doubt - called_off if not copies[message]],
        "sent but never asked for": copies.keys() - asked,
        "left ambiguous (Slack)": [one for one in posts if status[one] == "ambiguous"],
        "mails doubted without cause": [mail_of[one] for one in doubts.groundless],
        "more doubts with no dot than calls struck": just_before_the_dot[calls_struck:],
        "left sending": [message for message in asked if status[message] == "sending"],
        "records that the provider contradicts": filter(is_misrecorded, asked),
        "always failing, but not shown so": [one for one in doomed if status[one] not in _UNSENT],
        **timed_judge.digest_cases(timed, digests, copies, in_doubt, asked, entries),
        **timed_judge.called_off_cases(timed, recorded, copies),
        "inbox items missing, repeated or withdrawn": timed_judge.wrong_inbox_items(
            timed, traffic.for_inboxes
        ),
    }
    violations = {
        heading: [story(message, recorded.get(message)) for message in sorted(messages)]
        for heading, messages in cases.items()
    }
    violations["notices whose status disagrees"] = _wrong_notices(entries, timed.withdrawn)
    violations["batches whose counts disagree"] = timed_judge.miscounted_batches(timed, entries)
    figures = {
        "Slack posts asked for": len(posts),
        "texts asked for": len(texts),
        "mails asked for": len(mails),
        "inbox items asked for": len(traffic.for_inboxes),
        "digests that arrived": len(digests),
        "messages that they carried": sum(len(digest.carried()) for digest, _ in digests),
        "fallbacks that went": len(timed.fallbacks & held.keys()),
        "fallbacks stopped by a reading": len(timed.fallbacks & called_off),
        "batches": len(timed.batches),
        "messages stopped by a batch's withdrawal": len(called_off - timed.fallbacks),
        **{
            f"always failing, left {state}": sum(status[one] == state for one in doomed)
            for state in _UNSENT
        },
        "settled by a look-up": _events(site, "detail LIKE ?", "Looked up.%"),
        "queued again by the sweep": _events(site, "kind = ?", "repaired"),
        "texts visibly ambiguous, that Twilio has": len(texts & in_doubt & held.keys()),
        "texts visibly ambiguous, that Twilio lacks": len(texts & in_doubt - held.keys()),
        "mails ambiguous after the dot, kept": sum(mail in held for mail in after_the_dot),
        "mails ambiguous after the dot, not kept": sum(mail not in held for mail in after_the_dot),
        "mails ambiguous, struck just before the dot": len(just_before_the_dot),
    }
    return Verdict(figures, violations)


def _deliveries_by_message(entries):
    """For one that was digested, it is the digest's delivery."""
    carriers = {one.notice_id: one for one, _, request in entries if not request.key}
    recorded = {}
    for delivery, notice, request in entries:
        if text := request.batch or request.key:
            message = message_for(delivery.channel, delivery.tenant, notice.name, text)
            recorded[message] = carriers.get(delivery.digest, delivery)
    return recorded


def _repeated_in_doubt(site):
    """For all that Handbell can tell, each text to this number has gone."""
    calls = Counter(
        Message("twilio", call.channel, call.text)
        for call in site.twilio.calls
        if call.method == site.twilio.send_method and call.channel == phone_of(GARBLED_NUMBER)
    )
    return [text for text in calls if calls[text] > 1]


def _events(site, condition, value):
    return site.sql(f"SELECT count(*) FROM events WHERE {condition}", value)[0][0]


def _wrong_notices(entries, withdrawn):
    deliveries = defaultdict(list)
    for delivery, notice, _ in entries:
        deliveries[notice].append(delivery)
    return [
        f"{notice.id} is {notice.status}, with {', '.join(one.status for one in its)}"
        for notice, its in deliveries.items()
        if notice.status
        != (
            "withdrawn" if (notice.tenant, notice.batch) in withdrawn else _status_that_follows(its)
        )
    ]


def _status_that_follows(deliveries):
    """Worked out afresh, so that a mistake in Handbell's own rule would show."""
    counted = [d for d in deliveries if d.status not in ("skipped", "cancelled", "expired")]
    succeeded = [d.status in ("delivered", "sent") for d in counted]
    if not counted:
        return "no_channel"
    if all(d.status == "queued" and not d.attempt for d in counted):
        return "routed"
    if any(d.status in ("queued", "sending", "ambiguous") for d in counted):
        return "delivering"
    if all(succeeded):
        return "delivered"
    return "partially_delivered" if any(succeeded) else "failed"
