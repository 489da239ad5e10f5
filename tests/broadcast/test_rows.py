"""What becomes of each row of a broadcast's file."""

import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from handbell import batches
from handbell.standins import SmtpStandIn
from notices.errors import Conflict, Refusal

from ..mail import relays
from ..timing.support import text_type
from .support import broadcast, notices, phone, prepared, table, words_by_person

PHONE = phone(1)


def with_body(site, body, **settings):
    site.configure(types={"sms": text_type(body=body, **settings)})


def test_bad_rows_cost_only_themselves_and_a_corrected_file_adds_them(store):
    with_body(store, "{{ due | date('y') }}")
    good = [f"u{n},{phone(n)},,2027-03-01" for n in range(40)]
    rows = list(good)
    rows[3], rows[20] = f"u3,{PHONE},,01/03/2027", f"u20,{PHONE},xx,2027-03-01"
    rows[21], rows[39] = f"u21,{PHONE},,2027-03-01,more", f"u39,{PHONE},,soon"
    header = "person,phone,locale,due\n"
    tally, remarks = broadcast(store, header + "\n".join(rows))
    assert (tally.people, tally.refused, list(remarks)) == (36, 4, [5, 22, 23, 41])
    assert remarks[5].startswith("data: due does not suit")
    assert remarks[22].startswith("locale: unknown locale")
    assert "more cells" in remarks[23]

    tally, remarks = broadcast(store, header + "\n".join(good))
    assert (tally.people, tally.already_in_batch, remarks) == (4, 36, {})
    assert words_by_person(store) == {f"u{n}": "2027" for n in range(40)}


def test_each_person_gets_their_first_good_row(embedded):
    with_body(embedded, "{{ n | number }}")
    names = (f"batch {n}" for n in itertools.count())

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.tuples(st.integers(0, 25), st.booleans()), max_size=40))
    def check(rows):
        name, expected, bad = next(names), {}, 0
        csv = "person,phone,n\n"
        for place, (who, is_good) in enumerate(rows):
            csv += f"{name} u{who},{PHONE},{place if is_good else 'x'}\n"
            bad += not is_good and f"{name} u{who}" not in expected
            if is_good:
                expected.setdefault(f"{name} u{who}", str(place))
        previewed = broadcast(embedded, csv, stores=False, batch=name)
        tally, remarks = broadcast(embedded, csv, batch=name)
        assert (previewed[0].channels, previewed[1]) == (tally.channels, remarks)
        assert (tally.rows, tally.people, tally.refused) == (len(rows), len(expected), bad)
        stored = words_by_person(embedded)
        assert {who: stored[who] for who in stored if who.startswith(f"{name} ")} == expected

    check()


def test_a_repeat_is_remarked_on_only_if_it_differs_however_far_down_it_is(embedded):
    csv = table(600) + f"u1,{PHONE},hello 1\nu2,{PHONE},other\n"
    tally, remarks = broadcast(embedded, csv, stores=False)
    assert (tally.people, tally.repeated, tally.refused) == (600, 2, 0)
    assert remarks == {603: "person: is also on line 4, with other values; only that row counts"}


def test_headers_match_variables_in_any_spelling_and_cells_stay_text(embedded):
    with_body(embedded, "{{ first_name }}|{{ dueDate }}|{{ name }}|{{ recipient.id }}|{{ No }}")
    header = " PERSON ;Phone;Name;First Name;due-date;recipient;no;No"
    broadcast(embedded, f"{header}\n007;{PHONE};Al Bo;NA;1.50;x;1;02")
    assert words_by_person(embedded) == {"007": "NA|1.50|Al Bo|007|02"}
    with pytest.raises(Refusal, match="'First Name' and 'firstname' could each be"):
        broadcast(embedded, "person,First Name,firstname\n")


def test_an_empty_cell_takes_the_shared_value_or_is_null_and_counted(embedded):
    with_body(embedded, "{{ name }} {{ club }} {{ a | default('none') }}{% if b %}!{% endif %}")
    csv = f"person,phone,name,club,a,b\nu1,{PHONE},Al,Chess,0,0\nu2,{PHONE},Bo,, ,\n"
    tally, _ = broadcast(embedded, csv, data={"club": "Rowing", "name": "News"})
    assert words_by_person(embedded) == {"u1": "News Chess 0!", "u2": "News Rowing none"}
    assert (tally.blanks, tally.first_blanks) == ({"a": 1, "b": 1}, {"a": 3, "b": 3})


def test_a_digest_sees_columns_that_the_notice_does_not_use(embedded):
    with_body(embedded, "hi", digest={"window_seconds": 60, "by": "team", "body": "{{ count }}"})
    tally, remarks = broadcast(embedded, f"person,phone,Team\nu1,{PHONE},red\n")
    assert (tally.people, remarks) == (1, {})


def test_an_unusable_address_is_named_and_can_be_corrected(embedded):
    tally, remarks = broadcast(embedded, f"person,phone,text\nu1,+12,a\nu2,,b\nu3,{PHONE},c\n")
    assert (tally.people, tally.unreachable, tally.refused) == (3, 2, 0)
    assert remarks == {2: "text is skipped: phone is not a number that can take an SMS."}
    assert tally.first.notices[0].recipient.name == "u3"
    tally, _ = broadcast(embedded, f"person,phone,text\nu1,{phone(2)},a\nu3,{PHONE},c\n")
    assert (tally.people, tally.already_in_batch) == (1, 1)
    assert words_by_person(embedded) == {"u1": "a", "u3": "c"}


@pytest.mark.parametrize("stores", [False, True])
def test_what_is_wrong_with_the_whole_batch_stops_it_at_once(embedded, stores):
    broadcast(embedded, table(2))
    with pytest.raises(Conflict, match="has the type 'sms'"):
        broadcast(embedded, table(2), stores, type="personal")
    with pytest.raises(Refusal, match="unknown type"):
        broadcast(embedded, table(2), stores, type="smss", batch="c")
    batches.withdraw("default", "b", None)
    with pytest.raises(Conflict, match="withdrawn"):
        broadcast(embedded, table(2), stores)
    with SmtpStandIn() as relay, pytest.raises(Refusal, match="unsubscribe link"):
        relays.install(embedded, relay)
        csv = "person,email,text\nu1,a@example.test,hi"
        broadcast(embedded, csv, stores, type="invoice", batch="c")
    assert notices(embedded) == 2


def test_long_personal_words_are_split_over_requests(embedded):
    with SmtpStandIn() as relay:
        relays.install(embedded, relay)
        long = {"channels": ["email"], "title": "Hi", "required": True}
        embedded.configure(types={"long": long | {"body": "{{ text }} " + "word " * 60_000}})
        csv = "person,email,text\n" + "".join(f"u{n},u{n}@example.test,{n}\n" for n in range(120))
        tally, remarks = broadcast(embedded, csv, type="long")
    assert (tally.people, remarks, notices(embedded)) == (120, {}, 120)
    sizes = embedded.sql("SELECT count(*) FROM notices GROUP BY request_id")
    assert max(sizes) == (10,)


def test_a_batch_that_is_withdrawn_midway_takes_no_more(embedded):
    run = prepared(embedded, table(600))
    with pytest.raises(Conflict, match="withdrawn"):
        run.run(lambda _: batches.withdraw("default", "b", None))
    assert notices(embedded) == run.tally.people == 500
