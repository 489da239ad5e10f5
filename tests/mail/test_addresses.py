import pytest
from hypothesis import given

from channels.mail.addresses import Mailbox, address_of, parse_mailbox
from notices.request import Recipient
from notices.routing import Skip

from .writing import seeded, texts


def read(email):
    return address_of(Recipient("person", "p1", email=email))


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" Zoe+news@Example.COM\n", "Zoe+news@example.com"),
        ("o'neil@example.test", "o'neil@example.test"),
        ("zoe@bücher.de", "zoe@xn--bcher-kva.de"),
    ],
)
def test_an_address_is_trimmed_and_its_domain_put_in_ascii(typed, address):
    assert read(typed) == address


@pytest.mark.parametrize("typed", [None, "", " \t"])
def test_nothing_is_no_address(typed):
    assert read(typed).reason == "no_address"


@pytest.mark.parametrize(
    "typed",
    [
        *("zoe", "zoe@", "zoe@host", "zoë@example.com", "zoe@example.com, b@example.com"),
        *("zoe@example.com\r\nDATA", "Zoe <zoe@example.com>", "=?utf-8?q?zoe?=@example.com"),
        pytest.param("zoe" * 100_000 + "@example.com", id="long"),
    ],
)
def test_a_bad_address_is_explained_and_not_repeated(typed):
    skip = read(typed)
    assert skip.reason == "bad_address" and "zo" not in skip.explanation


@seeded
@given(texts, texts)
def test_what_passes_is_one_word_of_ascii(before, after):
    found = read(f"{before}a@example.com{after}")
    assert isinstance(found, Skip) or (found.isascii() and not set(found) & set(' \r\n<>,"'))


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("a@example.com", None),
        ("<a@example.com>", None),
        (" Acmé, Inc. <a@example.com> ", "Acmé, Inc."),
        (r'"A \"<b>\" @ c" <a@example.com>', 'A "<b>" @ c'),
    ],
)
def test_a_mailbox_may_have_a_name(typed, name):
    assert parse_mailbox(typed) == Mailbox(name, "a@example.com")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Acme", "exactly one @"),
        ("b@example.com, A <a@example.com>", "one address"),
        ("A\nB <a@example.com>", "line break"),
    ],
)
def test_a_bad_mailbox_names_the_cause(typed, cause):
    with pytest.raises(ValueError, match=cause):
        parse_mailbox(typed)
