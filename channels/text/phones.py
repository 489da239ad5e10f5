"""Reads a phone number as its owner sees it."""

import re
from collections.abc import Collection

import phonenumbers
from phonenumbers import PhoneNumber

from notices.routing import Skip

_BAD_NUMBER = Skip("bad_address", "phone is not a number that can take an SMS.")
_NO_COUNTRY = Skip(
    "bad_address", "phone has no country code. Start it with +, or set region in [channels.text]."
)
_PREMIUM_RATE = Skip("premium_rate", "phone is a premium-rate number, which is never texted.")
# Under this mark a screen shows the digits in reverse, so neither order can be trusted.
_RIGHT_TO_LEFT_OVERRIDE = "\u202e"
_MEXICO = 52
_MEXICAN_DIGITS = 10


def is_country(code: str) -> bool:
    return code in phonenumbers.SUPPORTED_REGIONS


def number_to_text(given: str, region: str | None, countries: Collection[str] | None) -> str | Skip:
    """In E.164, unless it must not be texted."""
    number = _parsed(given, region)
    if isinstance(number, Skip):
        return number
    if phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.PREMIUM_RATE:
        return _PREMIUM_RATE
    if countries and (country := _country_of(number)) not in countries:
        where = country if is_country(country) else "no country"
        cause = f"phone is in {where}, and countries in [channels.text] does not list that."
        return Skip("country_not_allowed", cause)
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def number_to_store(given: str, region: str | None) -> str:
    """In E.164, whether or not it may be texted. Raises ValueError with a cause."""
    number = _parsed(given, region)
    if "+" not in given and _has_lost_its_plus(given, number):
        raise ValueError(
            "seems to have lost the + before its country code; "
            "put it back, and in a spreadsheet format the column as text"
        )
    if number is _NO_COUNTRY:
        raise ValueError("has no country code; start it with +, or set region in [channels.text]")
    if isinstance(number, Skip):
        raise ValueError("is not a number that can take an SMS")
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def _has_lost_its_plus(given: str, as_read: PhoneNumber | Skip) -> bool:
    """Whether it is a real number with a +, and none without."""
    if isinstance(as_read, PhoneNumber) and phonenumbers.is_valid_number(as_read):
        return False
    with_plus = _parsed(f"+{given}", None)
    return isinstance(with_plus, PhoneNumber) and phonenumbers.is_valid_number(with_plus)


def _parsed(given: str, region: str | None) -> PhoneNumber | Skip:
    seen = _visible(given)
    # The library would read letters as keypad digits, and text a stranger.
    if _RIGHT_TO_LEFT_OVERRIDE in given or re.search(r"[^\W\d]", seen.removeprefix("tel:")):
        return _BAD_NUMBER
    try:
        number = phonenumbers.parse(seen, region)
    except phonenumbers.NumberParseException:
        return _BAD_NUMBER if "+" in seen or region else _NO_COUNTRY
    digits = str(number.national_number)
    if number.country_code == _MEXICO and digits[:-_MEXICAN_DIGITS] == "1":
        number.national_number = int(digits[1:])  # Mobiles had this 1 until 2019.
    verdict = phonenumbers.is_possible_number_with_reason(number)
    if verdict != phonenumbers.ValidationResult.IS_POSSIBLE or number.extension:
        return _BAD_NUMBER
    return number


def _visible(text: str) -> str:
    if text.isascii():
        return "".join(text.split())
    import regex  # Slow to import, and seldom needed.

    return regex.sub(r"[\s\p{Cf}\p{Default_Ignorable_Code_Point}]", "", text)


def _country_of(number: PhoneNumber) -> str:
    """A range that is newer than the library counts for its calling code's main country."""
    known = phonenumbers.region_code_for_number(number)
    return known or phonenumbers.region_code_for_country_code(number.country_code or 0)
