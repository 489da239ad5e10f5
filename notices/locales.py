"""Locales and time zones, each read into its one spelling."""

import re
from functools import cache, lru_cache
from typing import Annotated, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, StringConstraints

from notices.validation import quoted, suggestion

_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?", re.ASCII)
# Names that devices still report, and that the locale data knows by another.
_RENAMED = {"in": "id", "iw": "he", "ji": "yi", "tl": "fil"}
_NORWEGIAN = ("nb", "no")  # Devices report one language by either name.


class Conventions(NamedTuple):
    """How dates and numbers are written for one reader."""

    locale: str = "en"
    timezone: str = "UTC"
    alphabet: frozenset[str] | None = None  # If set, they are written in these characters alone.


@lru_cache(maxsize=1024)
def parse_locale(given: str) -> str:
    """`pt_BR` and `pt-br` are both `pt-BR`. Any known language goes with any known region."""
    from babel import Locale, localedata  # Slow to import, and most requests name no locale.

    if found := _TAG.fullmatch(given.strip().lower().replace("_", "-")):
        language = _RENAMED.get(found[1], found[1])
        script, region = found[2] and found[2].title(), found[3] and found[3].upper()
        names = Locale("en")
        if (
            language != "und"
            and localedata.exists(language)
            and (not script or script in names.scripts)
            and (not region or (region in names.territories and region != "ZZ"))
        ):
            return "-".join(filter(None, [language, script, region]))
    raise ValueError(f"unknown locale {quoted(given)}; give one such as fr, en-US or pt-BR")


@lru_cache(maxsize=1024)
def nearest_first(locale: str) -> tuple[str, ...]:
    """The locales whose words suit this one: `zh-TW` reads `zh-Hant` before `zh`."""
    language, *rest = locale.split("-")
    if language in _NORWEGIAN:
        return tuple(dict.fromkeys([locale, language, *_NORWEGIAN]))
    if not rest:
        return (language,)
    from babel.core import get_global

    region = rest[-1] if len(rest[-1]) != 4 else None
    script = rest[0] if len(rest[0]) == 4 else None
    likely = get_global("likely_subtags")
    usual = likely.get(f"{language}_{region}") or likely.get(language)
    usual_script = usual and usual.split("_")[1]
    script = script or usual_script
    chain = [
        (language, script, region),
        (language, region if script == usual_script else script),
        (language, script),
        (language,),
    ]
    return tuple(dict.fromkeys("-".join(filter(None, parts)) for parts in chain))


def parse_timezone(given: str) -> str:
    zones = _zones()
    if zone := zones.get(given.strip().lower().replace(" ", "_")):
        return zone
    # A name that is near an abbreviation, as MST is to PST, is another zone.
    near = suggestion(given, [zone for zone in zones.values() if "/" in zone])
    hint = near or "; give one such as America/Los_Angeles, Europe/Paris or UTC"
    raise ValueError(f"unknown time zone {quoted(given)}{hint}")


@cache
def _zones() -> dict[str, str]:
    """From the package, since a machine's own folder also has names such as `localtime`."""
    from importlib.resources import files

    names = files("tzdata").joinpath("zones").read_text().split()
    return {name.lower(): name for name in names if name != "Factory"}


@cache
def zone_named(name: str) -> ZoneInfo:
    """From the package, so that every machine has the same rules."""
    from importlib.resources import files

    with files("tzdata").joinpath(f"zoneinfo/{name}").open("rb") as file:
        return ZoneInfo.from_file(file, key=name)


LocaleName = Annotated[str, StringConstraints(max_length=200), AfterValidator(parse_locale)]
ZoneName = Annotated[str, StringConstraints(max_length=200), AfterValidator(parse_timezone)]
