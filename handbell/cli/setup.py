"""Commands that set an installation up."""

from dataclasses import asdict
from importlib.resources import files
from typing import TYPE_CHECKING, Annotated

import typer

from handbell.cli import mailbox
from handbell.cli.common import Json, Many, start, text_option
from handbell.cli.output import print_json, print_one, print_table
from handbell.cli.repeats import Commands
from handbell.plurals import counted
from notices.errors import Refusal
from notices.validation import quoted

if TYPE_CHECKING:
    from channels.adapter import Finding

commands = Commands()

_TENANTS_NAMED = 10
_SECONDS_TO_PROVE = 60
_FIRST_COMMAND = "handbell send job_failed --person me --data job=export --data error='disk full'"


@commands.command()
def init(
    use_mailbox: Annotated[
        bool, typer.Option("--mailbox", help="Send mail to `handbell mailbox`, to try things out.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a starter config and a Slack app manifest."""
    from actors.service import config_path

    config = config_path()
    manifest = config.with_name("slack-app-manifest.json")
    if config.exists():
        raise Refusal(f"{config} already exists; move it away to start afresh")
    starter = files("handbell") / "starter"
    mail_table = mailbox.TABLE.encode() if use_mailbox else b""
    try:
        config.write_bytes((starter / "handbell.toml").read_bytes() + mail_table)
        if not manifest.exists():
            manifest.write_bytes((starter / manifest.name).read_bytes())
    except OSError as error:
        raise Refusal(f"cannot write {error.filename}: {error.strerror}") from None
    print_one(
        as_json,
        {"config": str(config), "manifest": str(manifest)},
        f"Wrote {config} and {manifest}. The config's comments say how to add Slack.",
    )
    if not as_json:
        typer.echo(f"Try it now:\n  {_FIRST_COMMAND}")


@commands.command()
def migrate(as_json: Json = False) -> None:
    """Bring the database's schema up to date."""
    from actors.service import load_service
    from storage.engine import schema

    load_service()
    applied = schema.migrate()
    sentence = f"Applied {', '.join(applied)}." if applied else "The schema is up to date."
    print_one(as_json, {"applied": applied}, sentence)


@commands.command()
def rekey(as_json: Json = False) -> None:
    """Encrypt tenants' tokens again, with the current encryption key."""
    workspaces = start().workspaces
    if workspaces is None:
        raise Refusal("the config has no [channels.slack], so it names no encryption key")
    result = workspaces.rekey()
    sentence = f"Rekeyed {counted(result.rekeyed, 'token')}."
    if not result.unreadable:
        sentence += " Every stored token now opens with the current key."
    print_one(as_json, asdict(result), sentence)
    if result.unreadable:
        named = ", ".join(map(quoted, result.unreadable[:_TENANTS_NAMED]))
        if len(result.unreadable) > _TENANTS_NAMED:
            named += f" and {len(result.unreadable) - _TENANTS_NAMED:,} more"
        raise Refusal(
            f"no key here opens the tokens of {named}; name their key in "
            "channels.slack.previous_encryption_key_env, or connect those tenants again"
        )


@commands.command()
def check(
    offline: Annotated[
        bool, typer.Option("--offline", help="Only the config: no database, secret or provider.")
    ] = False,
    send_to: Annotated[
        Many,
        typer.Option(
            metavar="CHANNEL:WHERE",
            help="Send one real test message and follow it: hq:ROOM, slack:ROOM, slack:@MEMBER, "
            "text:NUMBER or email:ADDRESS. Repeats.",
        ),
    ] = None,
    tenant: Annotated[str | None, text_option(help="With --send-to, whose message it is.")] = None,
    timeout: Annotated[
        int | None,
        typer.Option(min=1, max=3600, metavar="SECONDS", help="For each --send-to. Default: 60."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Try the config, servers and connections. Sends nothing without --send-to."""
    from actors.runtime import logs

    logs.configure()
    if send_to and offline:
        raise typer.BadParameter("cannot go with --offline", param_hint="--send-to")
    if send_to:
        from handbell.cli.proving import prove
        from notices.request import DEFAULT_TENANT

        prove(send_to, tenant or DEFAULT_TENANT, timeout or _SECONDS_TO_PROVE, as_json)
        return
    if tenant or timeout:
        raise typer.BadParameter("--tenant and --timeout go with --send-to")
    findings = _offline_findings() if offline else _findings()
    if as_json:
        print_json({"subject": subject, **finding._asdict()} for subject, finding in findings)
    else:
        print_table((finding.level, subject, finding.message) for subject, finding in findings)
    if failed := [subject for subject, finding in findings if finding.level == "error"]:
        raise Refusal(f"the check failed for {', '.join(dict.fromkeys(failed))}")


def _findings() -> list[tuple[str, "Finding"]]:
    from actors.service import load_service
    from handbell import health

    service = load_service()
    service.require_usable_proxy()
    return list(health.check(service))


def _offline_findings() -> list[tuple[str, "Finding"]]:
    from actors.service import config_path
    from channels.adapter import Finding
    from handbell import health
    from handbell.offline import OfflineIntake

    settings = OfflineIntake().settings  # It starts each adapter, which checks a plugin's table.
    if not config_path().exists():  # Or a CI job in the wrong folder would pass.
        raise Refusal("there is no handbell.toml here; change folder or set HANDBELL_CONFIG")
    untried = "not tried: the database, the broker, secrets, providers and tenants' connections"
    return [*health.check_config(settings), ("offline", Finding("ok", untried))]
