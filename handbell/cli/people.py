"""Commands for stored people."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from handbell.cli.common import Id, Json, Many, option, start, text_option
from handbell.cli.csv_files import CsvFile, Encoding, open_csv
from handbell.cli.output import complain, print_json, print_one, print_table
from handbell.cli.repeats import Commands
from notices.errors import Refusal

if TYPE_CHECKING:
    from handbell.people import Muted, Records
    from notices.people import Person

commands = typer.Typer()
person = Commands(help="Show, store and erase people.", no_args_is_help=True)
commands.add_typer(person, name="person")

Tenant = Annotated[str, text_option(help="Whose people.")]


@person.command("show")
def show_person(id: Id, tenant: Tenant = "default", as_json: Json = False) -> None:
    """Show a person's record."""
    from handbell import people, tenant_names

    start()
    _print(people.get(tenant_names.meant(tenant), id), as_json)


@person.command("set")
def set_person(
    id: Id,
    name: Annotated[str | None, option("TEXT", "Their name, for their mail.")] = None,
    email: Annotated[str | None, option("ADDRESS", "Their e-mail address.")] = None,
    phone: Annotated[str | None, option("NUMBER", "Their number.")] = None,
    slack_user: Annotated[str | None, option("ID", "Their Slack member ID.")] = None,
    locale: Annotated[str | None, option("LOCALE", "Such as fr-CA.")] = None,
    timezone: Annotated[str | None, option("ZONE", "Such as Europe/Paris.")] = None,
    quiet_hours: Annotated[str | None, option("HOURS", "Such as 21:00-08:00, or none.")] = None,
    mute: Annotated[Many, option("CATEGORY=CHANNEL", "* is every category. Repeats.")] = None,
    unmute: Annotated[Many, option("CATEGORY=CHANNEL", "Lifts that mute. Repeats.")] = None,
    tenant: Tenant = "default",
    as_json: Json = False,
) -> None:
    """Store a person, or change the fields given. An empty value, "", clears a field."""
    from handbell.people import typed_hours
    from notices.documents import is_storable

    typed = {"name": name, "email": email, "phone": phone, "slack_user": slack_user}
    typed |= {"locale": locale, "timezone": timezone, "quiet_hours": quiet_hours}
    given: dict[str, Any] = {key: one or None for key, one in typed.items() if one is not None}
    for field, value in given.items():
        if value and not is_storable(value):
            raise Refusal(f"{field}: must be UTF-8")
    if quiet_hours:
        given["quiet_hours"] = typed_hours(quiet_hours)
    records = _records(tenant)
    change = records.checked(id, given)._replace(
        mute=_mutes(records, id, mute, "--mute"), unmute=_mutes(records, id, unmute, "--unmute")
    )
    for category, channels in change.mute.items():
        for channel in channels or ():
            if channel in (change.unmute.get(category) or ()):
                raise typer.BadParameter(f"{category}={channel} is under both --mute and --unmute")
    stored = records.store(change)
    _print(stored, as_json)
    for warning in records.without_effect(change, stored):
        complain(warning)


@person.command("import")
def import_people(
    file: CsvFile,
    encoding: Encoding = "utf-8",
    tenant: Tenant = "default",
    as_json: Json = False,
) -> None:
    """Store the people in a CSV file. Bad rows are reported, and the good ones are kept.

    The columns are person, and any of name, email, phone, slack_user, locale, timezone and
    quiet_hours. An empty cell leaves its field as it is.
    """
    from handbell import people_import

    stored = refused = 0
    with open_csv(file, encoding) as stream:
        rows = people_import.open_file(stream)
        records = _records(tenant)
        for warning in people_import.warnings_for(rows):
            complain(warning)
        for chunk in people_import.import_rows(records, rows):
            stored, refused = stored + chunk.stored, refused + len(chunk.refused)
            for line, cause in chunk.refused:
                complain(f"line {line}: {cause}")
    counts = {"imported": stored, "refused": refused}
    print_one(as_json, counts, f"{stored:,} imported, {refused:,} refused")
    if refused:
        raise typer.Exit(1)


def _records(tenant: str) -> "Records":
    from handbell.people import Records
    from notices.people import MutedBy

    return Records(start().settings, tenant, MutedBy.OPERATOR)


def _mutes(records: "Records", id: str, given: Many, flag: str) -> "Muted":
    named: dict[str, list[str]] = {}
    for pair in given or ():
        category, _, channels = pair.rpartition("=")
        if not category or not channels:
            raise typer.BadParameter("must be CATEGORY=CHANNEL", param_hint=flag)
        named.setdefault(category, []).extend(one.strip() for one in channels.split(","))
    muted: Muted = records.checked(id, {"muted": named}).fields["muted"]
    return muted


def _print(stored: "Person", as_json: bool) -> None:
    from handbell import views
    from notices.times import when

    view = views.person_view(stored)
    if as_json:
        print_json([view])
        return
    hours = stored.quiet_hours
    shown = {name: value for name, value in view.items() if name != "muted"}
    shown["quiet_hours"] = "as in the config" if hours is None else "-".join(hours) or "none"
    mutes = [
        ("muted", f"{category}={channel}, by the {mute.by} at {when(mute.at)}")
        for category, channels in stored.muted.items()
        for channel, mute in channels.items()
    ]
    print_table([*shown.items(), *(mutes or [("muted", "nothing")])])
