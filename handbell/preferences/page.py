"""The page behind an unsubscribe link: what it shows, and what its forms ask for."""

from collections.abc import Collection, Sequence
from urllib.parse import quote

from actors.service import Service
from handbell.http.templating import templates_of
from handbell.preferences import choices
from handbell.preferences.choices import Choice, Owner
from handbell.preferences.menu import MAIL, Entry, Menu, menu_for, readable
from notices.errors import Refusal
from notices.suppression import Cause
from storage.access.links import Link

Form = Sequence[tuple[str, str]]

_templates = templates_of(__package__)


def owner_of(link: Link) -> Owner:
    return Owner(link.tenant, link.person, link.digest)


def show(service: Service, link: Link, done: str) -> str:
    """`done` is the `do` of the form that led here."""
    menu = _menu(service, link)
    standing = choices.standing_of(service, owner_of(link), menu)
    this = Choice(link.category, MAIL)
    causes = standing.causes(this)
    return _templates.get_template("preferences.html").render(
        menu=menu,
        standing=standing,
        this=this,
        entry=_entry_with(this, menu.optional) or _entry_with(this, menu.required),
        is_required=_entry_with(this, menu.optional) is None,
        is_unsubscribed=Cause.UNSUBSCRIBE in causes,
        is_otherwise_off=Cause.COMPLAINT in causes or standing.is_muted(this),
        has_complained=Cause.COMPLAINT in causes,
        done=done,
        Cause=Cause,
        Choice=Choice,
        field_of=_field_of,
    )


def message(heading: str, sentence: str) -> str:
    return _templates.get_template("message.html").render(heading=heading, sentence=sentence)


def act(service: Service, link: Link, form: Form) -> None:
    owner = owner_of(link)
    match dict(form).get("do"):
        case "unsubscribe":
            choices.unsubscribe(owner, link.category)
        case "undo":
            choices.undo_unsubscribe(owner, link.category)
        case "resubscribe":
            choices.change(owner, _menu(service, link), {Choice(link.category, MAIL): True})
        case "save":
            menu = _menu(service, link)
            choices.change(owner, menu, _touched(menu, form))
        case _:
            raise Refusal("the page has no such form")


def _touched(menu: Menu, form: Form) -> dict[Choice, bool]:
    """The form says which boxes came ticked, so an old one changes only what was touched."""
    on = {value for name, value in form if name == "on"}
    flipped = on ^ {value for name, value in form if name == "was_on"}
    offered = [Choice(entry.category, one) for entry in menu.optional for one in entry.channels]
    return {one: _field_of(one) in on for one in offered if _field_of(one) in flipped}


def _field_of(choice: Choice) -> str:
    return f"{choice.channel}:{quote(choice.category)}"  # A browser would rewrite a line break.


def _menu(service: Service, link: Link) -> Menu:
    """With the mail's own category, even if the config no longer mails it."""
    menu = menu_for(service, link.tenant, link.locale)
    if _entry_with(Choice(link.category, MAIL), [*menu.optional, *menu.required]):
        return menu
    entries = {entry.category: entry for entry in menu.optional}
    own = entries.get(link.category, Entry(link.category, readable(link.category), []))
    entries[link.category] = own._replace(channels=[MAIL, *own.channels])
    return menu._replace(optional=list(entries.values()))


def _entry_with(choice: Choice, entries: Collection[Entry]) -> Entry | None:
    same = (entry for entry in entries if entry.category == choice.category)
    return next((entry for entry in same if choice.channel in entry.channels), None)
