"""What a config allows, but its author is unlikely to have meant."""

from collections.abc import Iterator

from channels.catalog import DECLARATIONS, ChannelTables
from channels.config import Settings
from notices.channel import INBOX, TRAITS
from notices.digest import Digest
from notices.mistakes import mistakes_in, variables_from_outside
from notices.notice_type import NoticeType
from notices.validation import field_path
from notices.wording import Translated

_SEEN_BY_DIGESTS = {"count", "items", "recipient"}
_DAY_SECONDS = 86400


def warnings(settings: Settings) -> Iterator[str]:
    yield from _of_unsubscribing(settings)
    if not settings.types:
        return
    offered = {channel for one in settings.types.values() for channel in one.channels}
    given = settings.channels.given().keys()
    for channel in sorted(given - offered):
        yield f"no type offers {channel}; add it to a type's channels"
    missing = sorted(offered - given - {INBOX})
    if tables := [f"[channels.{one}]" for one in missing if one in ChannelTables.model_fields]:
        yield f"offered by a type, but skipped until you add {', '.join(tables)}"
    for channel in missing:
        if channel not in ChannelTables.model_fields:
            yield f"offered by a type, but skipped: {TRAITS[channel].not_available}"
    for name, notice_type in settings.types.items():
        for where, wording in notice_type.wordings().items():
            for setting, source in wording.templates().items():
                for mistake in mistakes_in(source):
                    yield f"{field_path(['types', name])}.{where}{setting} will fail: {mistake}"
        yield from _of_translations(notice_type, ["types", name])
        if notice_type.digest:
            yield from _of_digest(notice_type, notice_type.digest, ["types", name, "digest"])


def _of_translations(translated: Translated, path: list[str]) -> Iterator[str]:
    for locale in translated.locales:
        if inherited := _untranslated(translated, locale):
            yield (
                f"{field_path([*path, 'locales', locale])} has its own body, but "
                f"inherits {' and '.join(inherited)} in the type's language; translate "
                f"{'it' if len(inherited) == 1 else 'them'} too"
            )


def _of_digest(notice_type: NoticeType, digest: Digest, path: list[str]) -> Iterator[str]:
    for where, wording in digest.wordings().items():
        for setting, source in wording.templates().items():
            for variable in sorted(variables_from_outside(source) - _SEEN_BY_DIGESTS):
                yield (
                    f"{field_path(path)}.{where}{setting} uses {variable}, but a digest sees only "
                    f"count, items and recipient; for the first notice's, write items[0].{variable}"
                )
    for locale, wording in notice_type.locales.items():
        if (wording.body or wording.bodies) and not digest.locales_for(locale):
            yield (
                f"{field_path(path)} is not translated, so readers of {locale} get it in the "
                f"type's language; add [{field_path([*path, 'locales', locale])}]"
            )
    yield from _of_translations(digest, path)
    fallback = max(notice_type.unless_read_within_seconds.values(), default=0)
    longest_wait = fallback + (digest.window_seconds or _DAY_SECONDS)
    if notice_type.expires_after_seconds and notice_type.expires_after_seconds <= longest_wait:
        yield (
            f"{field_path(path)} can hold a notice until it has expired, and it is then never "
            f"sent; raise expires_after_seconds above {longest_wait:.10g}, or remove it"
        )


def _of_unsubscribing(settings: Settings) -> Iterator[str]:
    if settings.http.public_url:
        if not settings.http.has_secure_public_url:
            yield (
                "http.public_url is not https, so unsubscribe links travel bare and mail "
                "providers offer no one-click unsubscribe; give an https:// address"
            )
        return
    mailing = {channel for channel in settings.channels.given() if DECLARATIONS[channel].as_mail}
    unlinked = [
        field_path(["types", name])
        for name, one in settings.types.items()
        if mailing.intersection(one.channels) and not one.terms(name).is_required
    ]
    if unlinked:
        others = f" and {len(unlinked) - 3} more" if len(unlinked) > 3 else ""
        yield (
            f"mail of {', '.join(unlinked[:3])}{others} has no unsubscribe link; set [http] "
            "public_url, or required = true on a type that people must get"
        )


def _untranslated(translated: Translated, locale: str) -> list[str]:
    """The untranslated templates that a reader gets in place of this locale's body."""
    if translated.locales[locale].body is None:
        return []
    suited = [translated.locales[one] for one in translated.locales_for(locale)]
    inherited = [
        f"bodies.{channel}"
        for channel in translated.bodies
        if all(channel not in one.bodies for one in suited)
    ]
    if translated.title and all(one.title is None for one in suited):
        inherited.append("title")
    if translated.html and all(one.html is None for one in suited):
        inherited.append("html_file" if translated.html_file else "html")
    return inherited
