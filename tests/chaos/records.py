"""Reads the providers' own records. A digest counts as each of the messages that it lists."""

from email.parser import BytesHeaderParser
from typing import NamedTuple

RELAY = "relay"  # The account that every mail goes through.
DIGEST_BODY = "digest {{ count }}: {% for item in items %}{{ item.text }} {% endfor %}end"


class Message(NamedTuple):
    """As a provider's record identifies it. No two deliveries ask for the same one."""

    account: str
    destination: str
    text: str

    def is_a_digest(self):
        return self.text.startswith("digest ")

    def stated_count(self):
        return int(self.text.split()[1].rstrip(":"))

    def carried(self):
        if not self.is_a_digest():
            return [self]
        return [self._replace(text=text) for text in self.text.split()[2:-1]]


def message_in(mail):
    """By its words, since a repeat would bear a new Message-ID."""
    subject = BytesHeaderParser().parsebytes(mail.head)["Subject"]
    message = Message(RELAY, mail.recipient, subject)
    if message.is_a_digest():  # The subject may hold only the start of its list.
        body = mail.parsed().get_body(["plain"]).get_content().split()
        return message._replace(text=" ".join(body[: body.index("end") + 1]))
    return message


def stored(posts, texts, mails):
    """Each message, with the provider's id for it."""
    yield from ((Message(post.token, post.channel, post.text), post.ts) for post in posts)
    yield from ((Message("twilio", text.to, text.body), text.sid) for text in texts)
    yield from ((message_in(mail), mail.queue_id) for mail in mails)
