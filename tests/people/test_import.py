"""Reading a spreadsheet of people, and merging it into their records."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handbell import people_import
from handbell.people import Records
from notices.errors import Refusal
from notices.people import MutedBy
from notices.people_file import MAX_LINE_LENGTH, PeopleFile
from storage import people


def stream(content, encoding="utf-8"):
    raw = content.encode() if isinstance(content, str) else content
    return io.TextIOWrapper(io.BytesIO(raw), encoding, "surrogateescape", newline="")


def records_of(site):
    return Records(site.service.settings, "default", MutedBy.OPERATOR)


def imported(site, content):
    """The causes of what was refused, by line."""
    chunks = people_import.import_rows(records_of(site), people_import.open_file(stream(content)))
    return dict(refusal for chunk in chunks for refusal in chunk.refused)


@pytest.mark.parametrize(
    "content",
    [
        "person,email,Plan\nu1,a@example.com,pro",
        "\ufeff PERSON ;E-Mail;Plan;;\r\n;;;;\r\n u1 ;a@example.com;pro;;\r\n\r\n",
        "sep=|\nperson|email|Plan\nu1|a@example.com|pro\n",
        'Person\t\t\r"Members, 2027"\r\rperson\temail\tPlan\ru1\ta@example.com\tpro\r',
        'person, email, Plan\nu1, "a@example.com", pro\nperson, email, Plan\n',
    ],
)
def test_each_way_of_saving_gives_the_same_row(content):
    [row] = PeopleFile(stream(content))
    assert row.cells == {"person": "u1", "email": "a@example.com", "Plan": "pro"}


@given(st.lists(st.text('a,;\t"\r\né', max_size=8), max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(notes, delimiter):
    rows = [{"person": f"u{number}", "note": note} for number, note in enumerate(notes)]
    written = io.StringIO()
    writer = csv.DictWriter(written, ["person", "note"], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    assert [row.cells for row in PeopleFile(stream(written.getvalue()))] == rows


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n", "is empty"),
        ("name,email\nAna,a@example.com\n", "a column named person"),
        ("person,email,E-mail\n", "line 1: the column 'email' appears twice"),
        ("person,name\nu1,Ana\n".encode("utf-16"), "--encoding utf-16"),
        (b"PK\x03\x04\x14\x00", "workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "workbook"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_whole(content, cause):
    with pytest.raises(Refusal, match=cause):
        PeopleFile(stream(content))


@pytest.mark.parametrize("encoding", ["windows-1252", "latin1"])
def test_utf8_is_not_garbled_when_a_western_encoding_is_named(encoding):
    joined = "person,name\nu1,René\nu2,Ágnes\n".encode() + "u3,René\n".encode(encoding)
    *misread, western = PeopleFile(stream(joined, encoding))
    assert ["seems to be UTF-8" in row.problem for row in misread] == [True, True]
    assert western.cells["name"] == "René"
    with pytest.raises(Refusal, match="leave out --encoding"):
        PeopleFile(stream("\ufeffperson,name\nu1,Ana\n", encoding))


def test_bad_rows_are_reported_by_line_and_the_good_ones_kept(store):
    lines = [
        b"ID,name,phone,quiet hours",
        b'u1,"Two\nlines",+1 202 555 0143,none',
        b'u2,"Never closed,,',
        b"u3,Kept,,",
        b"u4,Smith, Ann,,21:00-08:00",
        b"u5,,447400123456,",
        b"u6,,1.2E+10,",
        b"u7,Zo\xeb,,",
        b"u8,,,21:00-08:00",
        b",Nobody,,",
        b"u3,Kept,,",
        *(b"p%d,,," % number for number in range(1000)),
        b"u3,Changed,,",
        b"Total: 1009",
    ]
    causes = {4: "quote", 6: "more cells", 7: "lost the +", 8: "rounded", 9: "--encoding"}
    causes |= {10: "needs a timezone", 11: "person: ", 1013: "also on line 5", 1014: "one cell"}
    refused = imported(store, b"\n".join(lines))
    assert refused.keys() == causes.keys()
    assert all(cause in refused[line] for line, cause in causes.items()), refused
    assert people.get("default", "u1").phone == "+12025550143"
    assert people.get("default", "u3").name == "Kept"
    assert store.sql("SELECT count(*) FROM people") == [(1002,)]


def test_the_rows_before_an_endless_line_are_kept(embedded):
    rows = "".join(f"u{number}\n" for number in range(60))
    with pytest.raises(Refusal, match=r"line 62: is past the limit.*was not read"):
        imported(embedded, f"person\n{rows}{'x' * (MAX_LINE_LENGTH + 1)}")
    assert people.get("default", "u59")


def test_the_command_merges_and_names_what_it_left_out(embedded):
    records = records_of(embedded)
    given = {"email": "zoe@example.com", "locale": "fr", "muted": {"*": ["text"]}}
    before = records.store(records.checked("u1", given))
    file = embedded.folder / "people.csv"
    file.write_bytes("person;name;email;phnoe\nu1;Zoë;;1\nu2;;nope;\n".encode("cp1252"))
    done = embedded.cli("person", "import", file, "--encoding", "windows-1252", exit=1)
    assert done.stdout == "1 imported, 1 refused\n"
    assert "'phnoe' is not imported; did you mean 'phone'?" in done.stderr
    assert "name it one of phone, slack_user, locale, timezone, quiet_hours" in done.stderr
    assert "line 3: email: " in done.stderr
    assert people.get("default", "u1") == before._replace(name="Zoë")
