"""What a request says in a mail, and the mail that one recipient gets of it."""

from collections.abc import Sequence
from dataclasses import replace

from channels.adapter import Mail
from channels.mail import layout
from channels.mail.addresses import MAX_NAME_LENGTH, one_line, parse_mailbox
from channels.mail.escaping import html_of
from notices.channel import Channel
from notices.errors import Code, Refusal
from notices.links import full_address
from notices.printout import Rendered
from notices.rendering import EMPTY_MESSAGE, TITLE_LIMIT, Draft
from notices.request import Recipient
from notices.shorten import Limit, shorten
from notices.words import MAX_PARTS_BYTES, Attachment, Parts, Words

_BEGINNING = Limit(units=2048, size=2048)
_FIRST_LINE = Limit(units=1000, size=MAX_PARTS_BYTES)
_TOO_BIG = (
    f"data: the mail's subject, text and HTML are past the limit of {MAX_PARTS_BYTES // 1024} KiB"
)


def render(draft: Draft, channel: Channel) -> Words:
    def whole(source: str | None, is_html: bool = False) -> Rendered:
        rendered = draft.run_whole(source, is_html)
        if rendered.is_cut or len(rendered.plain) > MAX_PARTS_BYTES:
            raise Refusal(_TOO_BIG, field="data", code=Code.TOO_LARGE)
        return rendered

    text = whole(draft.wording.body_for(channel)).plain
    subject = one_line(whole(draft.wording.title).plain) or _first_line(text)
    if not subject and not text:
        raise Refusal(EMPTY_MESSAGE, field="data")
    parts = Parts(
        subject=subject,
        text=text,
        html=html_of(whole(draft.wording.html, is_html=True)) or None,
        from_name=_from_name(whole(draft.wording.from_name).plain),
        reply_to=_reply_to(whole(draft.wording.reply_to).plain),
        footer=whole(draft.wording.footer).plain or None,
    )
    if parts.size() > MAX_PARTS_BYTES:
        raise Refusal(_TOO_BIG, field="data", code=Code.TOO_LARGE)
    return Words(
        title=shorten(subject, TITLE_LIMIT) or None,
        body=shorten(text, _BEGINNING),
        url=draft.url(),
        parts=parts,
    )


def as_mail(words: Words, recipient: Recipient, attachments: Sequence[Attachment]) -> Mail:
    parts = words.parts or Parts(subject=words.title or "", text=words.body)
    first_line = _first_line(parts.text)
    subject = one_line(parts.subject) or first_line
    url = full_address(words.url or "")  # A path leads nowhere from a mailbox.
    if parts.html:
        html = layout.with_footer(parts.html, parts.footer)
    else:
        html = layout.page(
            subject=subject,
            heading=None if subject == first_line else subject,
            text=parts.text,
            url=url,
            footer=parts.footer,
            locale=recipient.locale,
        )
    footer = parts.footer and f"-- \n{parts.footer}"
    return Mail(
        subject=subject,
        text="\n\n".join(filter(None, [parts.text or subject, url, footer])),
        html=html,
        to_name=one_line(recipient.display_name or "") or None,
        from_name=one_line(parts.from_name or "") or None,
        reply_to=parts.reply_to,
        attachments=attachments,
    )


def with_unsubscribe_link(mail: Mail, url: str) -> Mail:
    return replace(
        mail,
        text=f"{mail.text}\n\nUnsubscribe or choose what you get:\n{url}",
        html=layout.with_unsubscribe_link(mail.html, url),
        unsubscribe_url=url,
    )


def _first_line(text: str) -> str:
    """A text may be one endless line. Its subject need not be, since the text has it all."""
    line = one_line(text.partition("\n")[0].partition("\r")[0])
    return shorten(line, _FIRST_LINE)


def _from_name(rendered: str) -> str | None:
    name = one_line(rendered)
    if len(name) > MAX_NAME_LENGTH:
        raise Refusal.at("data", f"the type's from_name is past {MAX_NAME_LENGTH} characters")
    return name or None


def _reply_to(rendered: str) -> str | None:
    try:
        return parse_mailbox(rendered).address if rendered else None
    except ValueError as error:
        raise Refusal.at("data", f"the type's reply_to is no e-mail address: it {error}") from None
