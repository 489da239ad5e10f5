"""The preferences that a person sees and changes with their token."""

from collections.abc import Callable, Mapping

from actors.service import Service
from handbell import answers
from handbell.preferences import choices
from handbell.preferences.choices import Choice, Owner
from handbell.preferences.menu import MAIL, Entry, Menu, menu_for
from notices.channel import Channel
from notices.errors import Refusal
from notices.people import Person
from notices.validation import field_path, suggestion
from storage import people

_WHICH_ARE_OFFERED = "; they are those with a channel that is set up and can be turned off"


def show(service: Service, tenant: str, id: str) -> answers.Preferences:
    owner, menu = _owner_and_menu(service, tenant, id)
    standing = choices.standing_of(service, owner, menu)

    def view(entry: Entry, is_required: bool) -> answers.Category:
        channels = {
            one: is_required or standing.is_on(Choice(entry.category, one))
            for one in entry.channels
        }
        return {"category": entry.category, "label": entry.label, "channels": channels}

    return {
        "optional": [view(entry, is_required=False) for entry in menu.optional],
        "required": [view(entry, is_required=True) for entry in menu.required],
        "blocked": {channel: cause.value for channel, cause in standing.blocks().items()},
    }


def change(
    service: Service,
    tenant: str,
    id: str,
    wanted: Mapping[str, Mapping[Channel, bool]],
    check: Callable[[], None],
) -> None:
    """All or nothing. `check` can refuse, at a moment when no erasure can come between."""
    owner, menu = _owner_and_menu(service, tenant, id)
    each = {
        Choice(category, channel): is_on
        for category, channels in wanted.items()
        for channel, is_on in channels.items()
    }
    for choice in each:
        _require_offered(menu, choice)
    choices.change(owner, menu, each, mutes_mail=True, check=check)


def _require_offered(menu: Menu, choice: Choice) -> None:
    offered = {entry.category: entry.channels for entry in menu.optional}
    if choice.category not in offered:
        is_required = any(entry.category == choice.category for entry in menu.required)
        hint = suggestion(choice.category, offered) or _WHICH_ARE_OFFERED
        unknown = f"is not one of your categories{hint}"
        cause = "is required, so it cannot be changed" if is_required else unknown
        raise Refusal.at(field_path(["categories", choice.category]), cause)
    if choice.channel not in offered[choice.category]:
        cause = f"cannot be changed; the channels are {', '.join(offered[choice.category])}"
        raise Refusal.at(field_path(["categories", *choice]), cause)


def _owner_and_menu(service: Service, tenant: str, id: str) -> tuple[Owner, Menu]:
    person = people.get(tenant, id) or Person(id)
    digest = choices.address_digests(service, tenant, person, [MAIL]).get(MAIL, "")
    menu = menu_for(service, tenant, person.locale or service.settings.people.locale)
    return Owner(tenant, id, digest), menu
