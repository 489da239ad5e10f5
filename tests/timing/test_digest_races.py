"""Each notice is in exactly one digest, or goes as itself, however intake and workers race."""

import json
import random
from collections import Counter

from ..pipeline.support import two_workers
from ..support.site import request
from . import trickle
from .support import person

NOTICES, PEOPLE, POSTS, SUBMITTERS = 5000, 10, 5, 3
CLOSING = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid = 6"
ENDINGS = """
    SELECT requests.key, deliveries.status, (
        SELECT body FROM words WHERE id = (
            SELECT words_id FROM deliveries AS carrier
            WHERE carrier.notice_id = COALESCE(deliveries.digest, deliveries.notice_id))), digest
    FROM deliveries JOIN notices ON notices.id = notice_id JOIN requests ON requests.id = request_id
    WHERE requests.key IS NOT NULL
"""


def line(number):
    who, post = number % PEOPLE, number // PEOPLE % POSTS
    data = {"window": f"{who}/{post}", "post": post, "n": number}
    return json.dumps(request(type="comment", to=[person(who)], key=str(number), data=data))


def test_with_racing_intake_and_workers_killed_at_the_close_none_is_lost_or_repeated(servers):
    site = servers
    windows = "{{ items | map(attribute='window') | unique | join(',') }}"
    digest = {
        "window_seconds": 0.3,
        "by": "post",
        "body": windows + " {{ count }} {{ items[0].n }}",
    }
    comment = {"channels": ["text"], "body": "{{ window }} 1 {{ n }}", "digest": digest}
    site.configure(types={"comment": comment})
    site.twilio.receipts = ()
    site.cli("pause")  # A kill is aimed at a close. A text that it caught would stay in doubt.
    workers = two_workers(site)
    numbers = random.Random(1).sample(range(NOTICES), NOTICES)
    submitters = []
    for place in range(SUBMITTERS):
        file = site.folder / f"{place}.jsonl"
        file.write_text("\n".join(map(line, numbers[place::SUBMITTERS])))
        submitters.append(site.spawn("python", trickle.__file__, file, ready=None))

    kills = 0
    while any(one.poll() is None for one in submitters):
        if site.sql(CLOSING):
            site.kill(workers)
            kills += 1
            workers = two_workers(site)
    assert kills
    assert [one.wait(60) for one in submitters] == [0] * SUBMITTERS
    site.cli("resume")
    site.wait_until_settled()

    endings = site.sql(ENDINGS)
    assert len(endings) == NOTICES
    for key, status, body, digest_id in endings:
        assert status == ("cancelled" if digest_id else "sent")
        assert body.split()[0] == json.loads(line(int(key)))["data"]["window"]
    carried = Counter(body for _, _, body, _ in endings)
    assert all(int(body.split()[1]) == count for body, count in carried.items())
    assert Counter(message.body for message in site.twilio.messages) == dict.fromkeys(carried, 1)
    assert PEOPLE * POSTS <= len(carried) < NOTICES
