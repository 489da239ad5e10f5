"""Checks the settings of a `[types.NAME]` table that only mail uses."""

from pathlib import Path
from typing import TypeVar

from channels.mail.addresses import parse_mailbox
from notices.channel import Channel
from notices.documents import NOT_UTF8
from notices.notice_type import NoticeType
from notices.templates import compile_template
from notices.wording import Translated, Wording
from notices.words import MAX_PARTS_BYTES

AnyWording = TypeVar("AnyWording", bound=Wording)
AnyTranslated = TypeVar("AnyTranslated", bound=Translated)

_MAIL_ONLY = ("html", "html_file", "from_name", "reply_to", "footer")


def with_mail_settings(notice_type: NoticeType, folder: Path) -> NoticeType:
    """Reads each `html_file`. Raises ValueError with the setting's name, and then the cause."""
    offers_mail = Channel.EMAIL in notice_type.channels
    notice_type = _in_each_locale(notice_type, offers_mail, folder)
    try:
        digest = notice_type.digest and _in_each_locale(notice_type.digest, offers_mail, folder)
    except ValueError as error:
        raise ValueError(f"digest.{error}") from None
    return notice_type.model_copy(update={"digest": digest})


def _in_each_locale(translated: AnyTranslated, offers_mail: bool, folder: Path) -> AnyTranslated:
    locales = {}
    for locale, wording in translated.locales.items():
        try:
            locales[locale] = _checked_and_read(wording, offers_mail, folder)
        except ValueError as error:
            raise ValueError(f"locales.{locale}.{error}") from None
    own = _checked_and_read(translated, offers_mail, folder)
    return own.model_copy(update={"locales": locales})


def _checked_and_read(wording: AnyWording, offers_mail: bool, folder: Path) -> AnyWording:
    for setting in _MAIL_ONLY:
        if getattr(wording, setting) is not None and not offers_mail:
            raise ValueError(f"{setting}: is never used; add {Channel.EMAIL} to channels")
    if wording.reply_to and "{" not in wording.reply_to:
        try:
            parse_mailbox(wording.reply_to)
        except ValueError as error:
            raise ValueError(f"reply_to: {error}") from None
    if wording.html_file is None:
        return wording
    if wording.html is not None:
        raise ValueError("html_file: cannot be set with html; remove one of them")
    path = folder / wording.html_file
    try:
        return wording.model_copy(update={"html": _read_template(path)})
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
