"""The words that `handbell check --send-to` sends."""

from channels.proving import SAMPLE
from handbell.proving.message import parse_destination, plan


def test_only_a_chat_gets_the_sentence_about_stars(embedded):
    def body_for(given):
        destination = parse_destination(given)
        [notice] = plan(embedded.service, destination, "default", 60).notices
        return notice.words[destination.channel].body

    assert SAMPLE.strip("*") in body_for("hq:ops")
    assert body_for("email:zoe@example.com").endswith("You need do nothing.")
    assert body_for("text:+12025550143").endswith("You need do nothing.")
