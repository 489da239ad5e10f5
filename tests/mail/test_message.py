"""A standard parser reads back what was meant."""

import re
from email.header import decode_header, make_header

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from channels.adapter import Mail
from channels.mail.addresses import one_line
from notices.words import Attachment

from .writing import mail_of, read_back, seeded, text_of, texts

HEADERS = ["Date", "From", "To", "Subject", "Message-ID", "Auto-Submitted", "MIME-Version"]


def plain(**fields):
    return Mail(**{"subject": "Hi", "text": "Hello", "html": "<p>Hello</p>"} | fields)


def test_a_mail_says_when_and_by_which_attempt_it_was_sent():
    link = f"<https://example.com/{'x' * 300}>"
    message = read_back(plain(), "help@example.com", {"List-Unsubscribe": link})
    assert message["Date"].datetime.tzinfo
    assert message["From"] == "Acme <notify@example.com>"
    assert message["Message-ID"] == "<a1@example.com>"
    assert message["Auto-Submitted"] == "auto-generated"
    assert message["Reply-To"] == "help@example.com"
    assert dict(message.raw_items())["List-Unsubscribe"] == link


def test_a_types_name_and_reply_address_replace_the_operators():
    message = read_back(plain(from_name="Club", reply_to="club@example.com"), "help@example.com")
    assert message["From"] == "Club <notify@example.com>"
    assert message.get_all("Reply-To") == ["club@example.com"]


def test_a_further_header_cannot_hold_a_line_break():
    with pytest.raises(ValueError, match="X-Label"):
        read_back(plain(), headers={"X-Label": "a\r\nBcc: x@example.com"})


@seeded
@given(texts.map(one_line))
@example("word " * 2000 + "end")
@example("件名 é" * 2000)
@example("x" * 5000)
def test_a_subject_reads_back(subject):
    assert read_back(plain(subject=subject))["Subject"] == subject


@seeded
@given(texts.map(lambda text: " ".join(one_line(text)[:180].split())))  # The parser joins spaces.
@example("山" * 200)
@example("Doe, " * 39 + "Jane")
def test_a_name_reads_back_with_its_one_address(name):
    message = read_back(plain(to_name=name, from_name=name))
    [to], [sender] = message["To"].addresses, message["From"].addresses
    assert (to.display_name, to.addr_spec) == (name, "to@example.test")
    assert (sender.display_name, sender.addr_spec) == (name or "Acme", "notify@example.com")


def test_a_name_too_long_for_one_line_is_folded():
    raw = dict(read_back(plain(to_name="🔔" * 400)).raw_items())["To"]
    assert str(make_header(decode_header(raw))) == "🔔" * 400 + " <to@example.test>"


@seeded
@given(texts)
@example("x" * 5000 + " \n" + "é " * 5000)
def test_both_parts_read_back(text):
    message = read_back(plain(text=text, html=text))
    assert text_of(message, "plain") == text_of(message, "html") == re.sub(r"\r\n?", "\n", text)


@seeded
@given(texts.map(one_line).filter(bool), st.binary(max_size=200), texts)
@example("報告書" * 85, b"", "")
def test_a_file_reads_back_whatever_its_name_and_type(filename, content, content_type):
    message = read_back(plain(attachments=[Attachment(filename, content_type, content)]))
    [part] = message.iter_attachments()
    assert part["Content-Disposition"].params["filename"] == filename
    assert part.get_payload(decode=True) == content


@pytest.mark.parametrize(
    ("given_type", "sent_type"),
    [
        ("application/pdf", "application/pdf"),
        ("text/csv; charset=latin-1", 'text/csv; charset="latin-1"'),
        ('text/calendar;method="REQUEST"', 'text/calendar; method="REQUEST"'),
        ("message/rfc822", "application/octet-stream"),
        ("Multipart/mixed; boundary=a", "application/octet-stream"),
    ],
)
def test_a_file_keeps_every_byte_and_its_type_where_it_can(given_type, sent_type):
    content = b"a\nb\r\n.\r\xe9\0"
    message = read_back(plain(attachments=[Attachment("a b.x", given_type, content)]))
    [part] = message.iter_attachments()
    assert (part["Content-Type"], part.get_filename()) == (sent_type, "a b.x")
    assert part.get_payload(decode=True) == content


@seeded
@given(texts)
def test_data_adds_no_header_recipient_or_part(value):
    templates = dict.fromkeys(("title", "body", "footer", "url"), "{{ x }}.")
    mail = mail_of({"x": value}, name=value, from_name="{{ x[:200] }}", **templates)
    message = read_back(mail)
    assert message.keys() == [*HEADERS, "Content-Type"]
    assert [one.addr_spec for one in message["To"].addresses] == ["to@example.test"]
    assert [one.addr_spec for one in message["From"].addresses] == ["notify@example.com"]
    assert [part.get_content_subtype() for part in message.walk()][1:] == ["plain", "html"]
    assert not re.search(r"[\x00-\x1f\x7f-\x9f]", f"{mail.subject}{mail.to_name}{mail.from_name}")
