from actors.fairness import Fairness
from storage import inbox
from storage.queue.backlog import open_backlog
from storage.reads import history


def person(number=1, **fields):
    return {"person": f"u{number}", "phone": f"+1202{2000000 + number}", **fields}


def people(count, first=0):
    return [person(number) for number in range(first, first + count)]


def text_type(**settings):
    return {"channels": ["text"], "body": "{{ text }}", **settings}


def delivery_ids(result, channel="text"):
    deliveries = [one for notice in result["notices"] for one in notice["deliveries"]]
    return [one["id"] for one in deliveries if one["channel"] == channel]


def bodies(site):
    """What Twilio has taken, in order."""
    return [message.body for message in site.twilio.messages]


def unread(site, name="u1", tenant="default"):
    return inbox.page(tenant, name, limit=1, after=None, only_unread=False).unread


def order_of_dispatch(site, queue, rounds, room=4):
    """The deliveries that one dispatcher hands out, with no worker to take them."""
    fairness, ids = Fairness(site.service.installed), []
    for _ in range(rounds):
        with open_backlog(queue) as backlog:
            chosen = fairness.choose(backlog, room, min(room, 4))
            backlog.handed_out([(choice.row, choice.gap) for choice in chosen])
        ids += [choice.row.delivery_id for choice in chosen]
    return [entry.delivery for entry in history.entries_of(ids)]
