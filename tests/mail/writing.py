"""Makes mails as intake and a worker do, and reads them as a recipient's program does."""

from email import message_from_bytes, policy
from html.parser import HTMLParser

from hypothesis import settings
from hypothesis import strategies as st

from channels.mail.addresses import Mailbox
from channels.mail.message import compose
from channels.mail.words import as_mail, render
from notices.channel import Channel
from notices.notice_type import NoticeType
from notices.rendering import Draft
from notices.request import Recipient

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=120)

AWKWARD = [
    *("=?utf-8?q?a=0ABcc:_x@example.com?=", "\r\nBcc: x@example.com", "\n\n", "\n.\n", "\r"),
    *("\n--=_alternative\n", "\n--=_mixed--\n", "\nFrom ", ", x@example.com", "\x85", "\u2028"),
    *("<script>", "</p>", "-->", "&amp;", " onclick=x ", "javascript:", "https://example.com/"),
    *("x" * 90, "山田太郎", "שלום", "👩‍👩‍👧", "é", *" \t\"'\\<>&=;:,.()%"),
]
CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\0")
texts = st.lists(st.sampled_from(AWKWARD) | st.text(CHARACTERS, max_size=8), max_size=12).map(
    "".join
)


def words_of(data=None, **table):
    notice_type = NoticeType.model_validate({"channels": ["email"], "body": "Hello"} | table)
    return render(Draft(notice_type, data or {}), Channel.EMAIL)


def mail_of(data=None, name=None, **table):
    return as_mail(words_of(data, **table), Recipient("person", "p1", display_name=name), ())


def read_back(mail, reply_to=None, headers=None):
    raw = compose(
        mail,
        attempt="a1",
        sender=Mailbox("Acme", "notify@example.com"),
        to="to@example.test",
        reply_to=reply_to,
        headers=headers or {},
    )
    assert raw.isascii() and raw.endswith(b"\r\n")
    for line in raw.split(b"\r\n"):
        assert len(line) <= 998 and not set(line) & set(b"\r\n\0")
    message = message_from_bytes(raw, policy=policy.default)
    assert not any(part.defects for part in message.walk())
    return message


def text_of(message, subtype):
    return message.get_body([subtype]).get_content().replace("\r\n", "\n")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    @property
    def links(self):
        return [attributes.get("href") for tag, attributes in self.tags if tag == "a"]
