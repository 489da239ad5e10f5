"""Finding a post again, and when Slack's history counts as proof that there was none."""

import time
from itertools import chain, cycle, repeat

import pytest

from channels.adapter import Doubt
from channels.slack.history import marker
from handbell.standins import faults
from notices.outcome import Absent, CannotTell, Found

from .support import TOKEN, answer, attempt, methods

HISTORY = "conversations.history"


def posted(adapter, to="C0OPS"):
    """The attempt's id, and the answer that a look-up should give."""
    one = attempt(to=to)
    return one.id, Found(adapter.send(one).reference)


def look_up(adapter, *attempts, to="C0OPS", ago=0):
    now = time.time()
    doubts = [Doubt(one, now - ago - 5, now - ago) for one in attempts]
    return adapter.look_up(to, doubts, now, 10)


def is_absent(adapter, **options):
    return isinstance(look_up(adapter, "lost", **options)["lost"], Absent)


def chatter(slack, count):
    for number in range(count):
        slack.add_post(TOKEN, "C0OPS", f"chatter {number}")


def test_a_post_whose_answer_was_lost_is_found_by_its_marker(slack, adapter):
    slack.fail(faults.Drop(stored=True))
    lost = attempt()
    adapter.send(lost)
    posted(adapter)  # The same words, under another marker.
    assert look_up(adapter, lost.id) == {lost.id: Found(slack.posts[0].ts)}


def test_others_posts_and_our_other_attempts_do_not_hide_an_absence(slack, adapter):
    chatter(slack, 3)
    posted(adapter)
    assert is_absent(adapter)


def test_one_read_answers_many_doubts(slack, adapter):
    expected = dict(posted(adapter) for _ in range(20))
    answers = look_up(adapter, *expected, "lost")
    assert isinstance(answers.pop("lost"), Absent)
    assert answers == expected
    assert methods(slack).count(HISTORY) == 1


def test_pages_are_followed_to_the_end(slack, adapter):
    slack.page_size = 3
    id, found = posted(adapter)
    chatter(slack, 10)
    assert look_up(adapter, id) == {id: found}
    assert methods(slack).count(HISTORY) == 4


def test_reading_stops_when_every_doubt_is_found(slack, adapter):
    slack.page_size = 3
    chatter(slack, 10)
    id, found = posted(adapter)
    assert look_up(adapter, id) == {id: found}
    assert methods(slack).count(HISTORY) == 1


def test_an_empty_page_with_a_cursor_is_not_the_end(slack, adapter):
    id, found = posted(adapter)
    cursor = {"next_cursor": f"{time.time() + 60:.6f}"}
    slack.fail(answer({"ok": True, "messages": [], "response_metadata": cursor}), method=HISTORY)
    assert look_up(adapter, id) == {id: found}


@pytest.mark.parametrize(
    "rest", [{"has_more": True}, {"response_metadata": {"next_cursor": "the same again"}}]
)
def test_a_read_that_cannot_be_finished_proves_nothing(slack, adapter, rest):
    slack.fail(answer({"ok": True, "messages": [], **rest}), method=HISTORY, times=None)
    assert look_up(adapter, "lost") == {"lost": CannotTell("history_incomplete")}


def test_a_time_with_seven_decimals_does_not_empty_the_read(adapter):
    id, found = posted(adapter)
    earliest = int(time.time()) - 5 + 0.1234567
    assert len(repr(earliest).partition(".")[2]) == 7
    assert adapter.look_up("C0OPS", [Doubt(id, earliest, earliest + 9)], earliest, 10) == {
        id: found
    }


@pytest.mark.parametrize("skew", [-86400, -7200, -290, 290, 7200, 86400])
def test_a_post_is_found_whichever_way_slacks_clock_is_off(slack, adapter, skew):
    slack.clock_skew = skew
    id, found = posted(adapter)
    assert look_up(adapter, id) == {id: found}


def test_a_post_that_landed_long_after_its_window_is_still_found(adapter):
    id, found = posted(adapter)
    assert look_up(adapter, id, ago=1800) == {id: found}


def test_a_rate_limit_in_mid_read_keeps_the_finds_and_proves_no_absence(slack, adapter):
    slack.page_size = 2
    older, _ = posted(adapter)
    chatter(slack, 3)
    newer, found = posted(adapter)
    second_page = iter([None, faults.RateLimit("60")])
    slack.fault_picker = lambda call: next(second_page) if call.method == HISTORY else None
    limited = CannotTell("ratelimited", 60, whole_connection=True)
    answers = look_up(adapter, older, newer, "lost")
    assert answers == {newer: found, older: limited, "lost": limited}


@pytest.mark.parametrize(
    "fault", [faults.RawAnswer(500), faults.Drop(stored=False), faults.RateLimit("0.01")]
)
def test_a_long_read_gets_past_a_fault_on_every_page_and_skips_none(slack, adapter, fault):
    slack.page_size = 1
    expected = dict(posted(adapter) for _ in range(4))
    every_other = cycle([None, fault])
    slack.fault_picker = lambda call: next(every_other) if call.method == HISTORY else None
    answers = look_up(adapter, *expected, "lost")
    assert isinstance(answers.pop("lost"), Absent)
    assert answers == expected


def test_a_page_that_keeps_failing_proves_no_absence(slack, adapter):
    slack.page_size = 1
    chatter(slack, 2)
    after_the_first = chain([None], repeat(faults.RawAnswer(500)))
    slack.fault_picker = lambda call: next(after_the_first) if call.method == HISTORY else None
    assert look_up(adapter, "lost") == {"lost": CannotTell("http_500", whole_connection=True)}
    assert methods(slack).count(HISTORY) == 4


def test_a_missing_scope_stops_only_that_sort_of_conversation(slack, adapter):
    slack.scopes.remove("groups:history")
    assert look_up(adapter, "lost", to="G0SECRET") == {"lost": CannotTell("missing_scope")}
    assert is_absent(adapter)


def test_where_the_bot_may_post_but_not_read_it_cannot_tell(slack, adapter):
    slack.not_member.add("C0OPS")
    id, _ = posted(adapter)
    assert look_up(adapter, id) == {id: CannotTell("not_in_channel")}


@pytest.mark.parametrize(("to", "method"), [("C0OPS", "auth.test"), ("U17", "conversations.open")])
def test_a_revoked_token_stops_the_whole_connections_look_ups(slack, adapter, to, method):
    slack.fail(faults.Refuse("token_revoked"), method=method)
    assert look_up(adapter, "lost", to=to) == {"lost": CannotTell("token_revoked", None, True)}


def test_a_post_that_lost_its_marker_is_not_called_absent(slack, adapter):
    slack.fail(faults.Unmarked())
    unmarked, _ = posted(adapter)
    marked, found = posted(adapter)
    answers = look_up(adapter, unmarked, marked)
    assert answers == {unmarked: CannotTell("unmarked_post"), marked: found}


def test_an_unmarked_post_outside_the_window_is_no_obstacle(slack, adapter):
    slack.add_post(TOKEN, "C0OPS", "posted by hand, with the same token", bot=True)
    assert not is_absent(adapter)
    assert is_absent(adapter, ago=1800)


def test_our_marker_on_another_bots_post_is_neither_found_nor_absent(slack, adapter):
    copy = {"ts": f"{time.time():.6f}", "bot_id": "BOTHER", "metadata": marker("lost")}
    slack.fail(answer({"ok": True, "messages": [copy]}), method=HISTORY)
    assert look_up(adapter, "lost") == {"lost": CannotTell("posted_by_another_bot")}


def test_a_users_token_knows_its_posts_by_the_user(slack, adapter):
    slack.fail(answer({"ok": True, "user_id": "USOMEBODY"}), method="auth.test")
    chatter(slack, 1)
    assert look_up(adapter, "lost") == {"lost": CannotTell("unmarked_post")}


@pytest.mark.parametrize(
    "page",
    [
        {},
        {"messages": None},
        {"messages": {}},
        {"messages": ["hello"]},
        {"messages": [{}]},
        {"messages": [{"ts": "nan"}]},
        {"messages": [], "response_metadata": "more"},
    ],
)
def test_a_page_of_the_wrong_shape_proves_nothing(slack, adapter, page):
    slack.fail(answer({"ok": True, **page}), method=HISTORY)
    assert look_up(adapter, "lost") == {"lost": CannotTell("unrecognised_answer")}


@pytest.mark.parametrize("stored", ["DU17", "U17"])
def test_a_direct_message_is_found_by_its_conversation_or_its_person(adapter, stored):
    id, found = posted(adapter, to="DU17")
    assert look_up(adapter, id, to=stored) == {id: found}
    assert is_absent(adapter, to=stored)
