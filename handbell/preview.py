"""What a planned request would say, and to whom. HTTP, `send` and `submit` all show this."""

import json
from typing import cast

from channels.catalog import DECLARATIONS
from handbell import answers, views
from notices.channel import Channel
from notices.plan import Plan, PlannedNotice
from notices.routing import Resolution
from notices.times import when

# A small request can give one large mail to each of a thousand people.
MAX_WORDS_BYTES = 8 * 1024 * 1024


def view(plan: Plan) -> answers.Preview:
    """Everyone's routing, and their words until those come to the limit."""
    notices: list[answers.PreviewNotice] = []
    room = MAX_WORDS_BYTES
    for notice in plan.notices:
        deliveries = []
        if room > 0:
            deliveries = [delivery_view(plan, notice, channel) for channel in channels_of(notice)]
        notices.append(
            {
                "recipient": views.recipient_view(notice.recipient),
                "channels": _routing_view(notice),
                "deliveries": deliveries,
                "words_left_out": room <= 0,
            }
        )
        room -= len(json.dumps(deliveries, ensure_ascii=False).encode())
    return {"tenant": plan.request.tenant, "type": plan.request.type, "notices": notices}


def channels_of(notice: PlannedNotice) -> list[Channel]:
    """Those that get a delivery, in the order of a stored notice's."""
    return [channel for channel in notice.resolutions if channel in notice.words]


def delivery_view(plan: Plan, notice: PlannedNotice, channel: Channel) -> answers.PreviewDelivery:
    words, declared = notice.words[channel], DECLARATIONS[channel]
    shown: answers.PreviewDelivery = {
        "channel": channel,
        "title": words.title,
        "body": words.body,
        "url": words.url,
        "shortened": words.shortened,
        "segments": words.segments,
        "waits": _waits(notice.resolutions[channel]) or None,
    }
    if words.parts and declared.as_mail:
        mail = declared.as_mail(words, notice.recipient, ())
        shown["subject"], shown["text"], shown["html"] = mail.subject, mail.text, mail.html
        shown["from_name"], shown["reply_to"] = mail.from_name, mail.reply_to
        shown["footer"] = words.parts.footer
        shown["attachments"] = [one.filename for one in plan.request.attachments]
    return cast(answers.PreviewDelivery, shown | declared.details(words))


def _waits(routed: Resolution) -> str:
    sentences = []
    if routed.delay:
        sentences.append(f"It waits {_seconds(routed.delay)}, and goes only if still unread.")
    if window := routed.window:
        closes = f"at {window.at} in {window.zone}"
        if window.seconds:
            closes = f"{_seconds(window.seconds)} after its first notice"
        sentences.append(f"It joins a digest, whose window closes {closes}.")
    if routed.not_before:
        sentences.append(f"It waits for quiet hours to end, at {when(routed.not_before)}.")
    return " ".join(sentences)


def _seconds(count: float) -> str:
    return f"{count:,.10g} {'second' if count == 1 else 'seconds'}"


def _routing_view(notice: PlannedNotice) -> dict[Channel, answers.Resolution]:
    return {
        channel: {
            "resolution": one.resolution,
            "reason": one.reason,
            "explanation": one.explanation,
        }
        for channel, one in notice.resolutions.items()
    }
