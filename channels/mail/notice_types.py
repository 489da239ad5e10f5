"""Checks the settings of a `[types.NAME]` table that only mail uses."""

from pathlib import Path

from channels.mail.addresses import parse_mailbox
from notices.channel import Channel
from notices.documents import NOT_UTF8
from notices.settings import NoticeType
from notices.templates import compile_template
from notices.words import MAX_PARTS_BYTES

_MAIL_ONLY = ("html", "html_file", "from_name", "reply_to", "footer")


def with_mail_settings(notice_type: NoticeType, folder: Path) -> NoticeType:
    """Reads its `html_file`. Raises ValueError with the setting's name, and then the cause."""
    for setting in _MAIL_ONLY:
        if getattr(notice_type, setting) is not None and Channel.EMAIL not in notice_type.channels:
            raise ValueError(f"{setting}: is never used; add {Channel.EMAIL} to channels")
    if notice_type.reply_to and "{" not in notice_type.reply_to:
        try:
            parse_mailbox(notice_type.reply_to)
        except ValueError as error:
            raise ValueError(f"reply_to: {error}") from None
    if notice_type.html_file is None:
        return notice_type
    if notice_type.html is not None:
        raise ValueError("html_file: cannot be set with html; remove one of them")
    path = folder / notice_type.html_file
    try:
        return notice_type.model_copy(update={"html": _read_template(path)})
    except ValueError as error:
        raise ValueError(f"html_file: {path}: {error}") from None


def _read_template(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            source = file.read(MAX_PARTS_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError(NOT_UTF8) from None
    if not source.strip():
        raise ValueError("is empty")
    if len(source.encode()) > MAX_PARTS_BYTES:
        raise ValueError(f"is past the limit of {MAX_PARTS_BYTES // 1024} KiB")
    compile_template(source, is_html=True)
    return source
