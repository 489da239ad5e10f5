"""Recipients and rooms that always fail. Nothing ever reaches them, and no other may suffer."""

from handbell.standins.faults import RawAnswer, Refuse

PREFIX = "doomed"
BACKLOG = 35  # For each, at the start.
SHARE = 0.02  # Of the requests after that.

REFUSED_NUMBER, GARBLED_NUMBER = f"{PREFIX}90", f"{PREFIX}91"
UNREACHABLE_PERSON = f"{PREFIX}92"
ROOMS = {f"{PREFIX}_unlisted": "CUNLISTED", f"{PREFIX}_garbled": "CGARBLED"}
TYPE_FOR = {
    REFUSED_NUMBER: "sms",
    GARBLED_NUMBER: "sms",
    UNREACHABLE_PERSON: "direct",
    **dict.fromkeys(ROOMS, "hq_room"),
}
_GARBLED = RawAnswer(200, b"<html>")


def phone_of(person):
    return f"+120255501{person[-2:]}"


def slack_user_of(person):
    return f"U{person.upper()}"


def brief_the_stand_ins(site):
    site.twilio.fail(Refuse(21606), times=None, channel=phone_of(REFUSED_NUMBER))
    site.twilio.fail(_GARBLED, times=None, channel=phone_of(GARBLED_NUMBER))
    site.slack.fail(Refuse("a_code_that_is_not_listed"), times=None, channel="CUNLISTED")
    site.slack.fail(_GARBLED, times=None, channel="CGARBLED")
    user = slack_user_of(UNREACHABLE_PERSON)
    site.slack.fail(Refuse("cannot_dm_bot"), times=None, method="conversations.open", channel=user)
