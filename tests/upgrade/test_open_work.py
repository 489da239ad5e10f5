"""After an upgrade, what the release left unfinished is finished once, or goes on waiting."""

from collections import Counter

from handbell.standins import callbacks, faults

from .support import Caller

PACED = [
    "dispatched paced post",
    "first due paced post",
    "second due paced post",
    "post for five minutes on",
]
UNPACED = ["dispatched unpaced post", "due unpaced post", "due direct message"]
TEXTS = ["due text", "text in a short back-off"]
NOT_YET_DUE = ["post for tomorrow", "text for tomorrow", "post in a long back-off"]
FOUND_IN_SLACK = ["post in doubt that arrived", "post being sent"]
LOST = "post in doubt that was lost"


def test_what_a_release_left_open_goes_exactly_once(upgraded, release):
    site = upgraded
    sent_before = Counter(site.texts())
    site.slack.fail(faults.Refuse("token_revoked"), times=None, token="xoxb-initech")
    site.spawn_worker()
    with Caller(site, release.seen["keys"]["operator"]) as operator:
        check_due_work(site, operator)
        check_doubts(site, operator, release)
        if site.broker_url:
            check_waiting_messages(site, operator, release)
        check_the_pause_and_the_hold(site, operator)
        check_new_work(operator, release)
        assert [operator.delivery(key)["status"] for key in NOT_YET_DUE] == ["queued"] * 3
        # The release did not record which workspace an attempt went to.
        assert operator.delivery(LOST)["status"] == "ambiguous"

    posts = Counter(site.texts()) - sent_before
    assert posts == Counter([*PACED, *UNPACED, "paused post", "held post", "exhausted post"])
    assert Counter(text.body for text in site.twilio.messages) == Counter(TEXTS)


def check_due_work(site, operator):
    for key in PACED + UNPACED + TEXTS:
        attempts = operator.wait_for(key, "delivered")["attempts"]
        assert attempts == (2 if "back-off" in key else 1), key
    assert [text for text in site.texts() if text in PACED] == PACED
    places = {post.text: (post.token, post.channel) for post in site.slack.posts}
    assert places["first due paced post"] == ("xoxb-hq", "C0OPS")
    assert places["due unpaced post"] == ("xoxb-acme", "C0GENERAL")
    assert places["due direct message"] == ("xoxb-acme", "DU0ANA")
    assert {text.to for text in site.twilio.messages} == {"+12025550143"}


def check_doubts(site, operator, release):
    references = {post.text: post.ts for post in site.slack.posts}
    for key in FOUND_IN_SLACK:
        assert operator.wait_for(key, "delivered")["reference"] == references[key]

    # Twilio calls back at the address that the release gave it.
    for key, status in (("sent text", "sent"), ("text in doubt", "ambiguous")):
        assert operator.delivery(key)["status"] == status
        text = text_at_twilio(release, key)
        url = site.http_url + text["callback"]
        fields = {"MessageSid": text["sid"], "MessageStatus": "delivered"}
        signature = callbacks.sign(site.twilio.auth_token, url, fields)
        assert callbacks.post(url, fields, signature, ()) == 204
        assert operator.wait_for(key, "delivered")["reference"] == text["sid"]

    if not site.broker_url:  # Its outcome died with the process.
        operator.wait_for("text being sent", "ambiguous")


def check_waiting_messages(site, operator, release):
    """Only the settle message knew that reference, and the sweep had no part in the posts."""
    sid = text_at_twilio(release, "text being sent")["sid"]
    assert operator.wait_for("text being sent", "sent")["reference"] == sid
    for key in ("dispatched paced post", "dispatched unpaced post"):
        events = operator.read(f"/v1/deliveries/{operator.delivery(key)['id']}")["events"]
        assert "repaired" not in [event["kind"] for event in events]
    letters = [letter["delivery"] for letter in site.json("dead-letters")]
    assert letters == [operator.delivery("exhausted post")["id"]]


def check_the_pause_and_the_hold(site, operator):
    assert not {"paused post", "held post"} & set(site.texts())
    [status] = site.json("status")
    assert [hold["connection"] for hold in status["held"]] == ["slack/initech"]
    site.slack.heal()
    site.cli("resume", "--tenant", "globex")
    operator.wait_for("held post", "delivered")
    operator.wait_for("paused post", "delivered")


def check_new_work(operator, release):
    """An old failure can be retried, and a new request supersedes an old one."""
    exhausted = operator.delivery("exhausted post")["id"]
    assert operator.post(f"/v1/deliveries/{exhausted}/retry").status_code == 202
    assert operator.wait_for("exhausted post", "delivered")["retry_of"] == exhausted

    newer = release.bodies["replacing note"] | {"key": "newer note"}
    assert operator.post("/v1/requests", json=newer).status_code == 202
    older = operator.read(f"/v1/notices/{operator.delivery('replacing note')['notice']}")
    assert older["status"] == "superseded"


def text_at_twilio(release, key):
    return next(text for text in release.seen["twilio"] if text["body"] == key)
