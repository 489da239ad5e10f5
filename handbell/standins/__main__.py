"""Serves the stand-ins, with a sprinkling of faults, until it is stopped."""

import random
import signal
from collections.abc import Callable, Mapping
from typing import Annotated

import typer

from handbell.standins import Call, SlackStandIn, SmtpStandIn, Stage, TwilioStandIn
from handbell.standins.faults import Drop, Fault, RateLimit, RawAnswer, Refuse, Say
from handbell.standins.smtp_session import RelayFault

_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}
# The share of sends that meets each fault.
_SLACK_FAULTS: dict[Fault, float] = {
    RateLimit("5"): 0.02,
    Drop(stored=True): 0.03,
    RawAnswer(503): 0.02,
}
_TWILIO_FAULTS: dict[Fault, float] = {
    RateLimit("5"): 0.02,
    Drop(stored=True): 0.03,
    Drop(stored=False): 0.005,  # Stays ambiguous until an operator resolves it.
    Refuse(21614): 0.03,  # Not a mobile.
}
_RELAY_FAULTS: dict[tuple[Stage, RelayFault], float] = {
    (Stage.RCPT, Say("451 4.3.0 Try again later")): 0.02,
    (Stage.DOT, Say("454 Throttling failure: Maximum sending rate exceeded")): 0.02,
    (Stage.DOT, Drop(stored=True)): 0.03,
}
_UNDELIVERED_SHARE = 0.05
# Not by chance: each refusal suppresses its number for a day, and soon few would be left.
_OPTED_OUT = ("+12025550113", "+12025550166")


def main(
    auth_token: Annotated[str, typer.Option(envvar="TWILIO_AUTH_TOKEN", help="Twilio's token.")],
    slack: Annotated[str, typer.Option(metavar="HOST:PORT")] = "127.0.0.1:8081",
    twilio: Annotated[str, typer.Option(metavar="HOST:PORT")] = "127.0.0.1:8082",
    smtp: Annotated[str, typer.Option(metavar="HOST:PORT")] = "127.0.0.1:8083",
    mail_hook: Annotated[
        str | None, typer.Option(metavar="URL", help="Where the relay posts its reports.")
    ] = None,
    mail_hook_secret: Annotated[str, typer.Option(envvar="MAIL_HOOK_SECRET")] = "",
    callback_host: Annotated[str, typer.Option(help="Where else callbacks may go.")] = "localhost",
    seed: int = 1,
) -> None:
    """Serve imitations of Slack, Twilio and a mail relay that fail now and then."""
    host, port = _address(slack, "--slack")
    chat = SlackStandIn(host=host, port=port)
    host, port = _address(twilio, "--twilio")
    texts = TwilioStandIn(auth_token, host=host, port=port, callback_hosts=[callback_host])
    host, port = _address(smtp, "--smtp")
    relay = SmtpStandIn(
        host=host,
        port=port,
        hook_url=mail_hook,
        hook_secret=mail_hook_secret,
        callback_hosts=[callback_host],
    )
    relay.latency, relay.reports.delay = 0.1, 1
    relay.fail_by_chance(_RELAY_FAULTS, f"smtp {seed}")
    _unsettle_slack(chat, random.Random(f"slack {seed}"))
    _unsettle_twilio(texts, random.Random(f"twilio {seed}"))

    signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
    try:
        with chat, texts, relay:
            mail = f"mail at {relay.host}:{relay.port}"
            print(
                f"stand-ins ready: {mail}, Slack at {chat.url}, Twilio at {texts.url}", flush=True
            )
            signal.sigwait(_STOP_SIGNALS)
    except OSError as error:
        raise SystemExit(f"stand-ins: cannot listen: {error.strerror}") from None


def _unsettle_slack(slack: SlackStandIn, dice: random.Random) -> None:
    slack.latency = 0.08
    slack.fail(Refuse("is_archived"), times=None, channel="C0ARCHIVED")
    slack.fail(Refuse("request_timeout"), times=None, channel="C0FLAKY")
    slack.fail(Refuse("token_revoked"), times=None, token="xoxb-revoked")
    slack.fault_picker = _by_chance(_SLACK_FAULTS, slack.send_method, dice)


def _unsettle_twilio(twilio: TwilioStandIn, dice: random.Random) -> None:
    def choose_receipts(call: Call) -> None:
        arrives = dice.random() >= _UNDELIVERED_SHARE
        twilio.receipts = ("sent", "delivered" if arrives else "undelivered")

    twilio.latency, twilio.receipt_delay = 0.2, 1
    twilio.stopped.update(_OPTED_OUT)
    twilio.on_call = choose_receipts
    twilio.fault_picker = _by_chance(_TWILIO_FAULTS, twilio.send_method, dice)


def _by_chance(
    shares: Mapping[Fault, float], method: str, dice: random.Random
) -> Callable[[Call], Fault | None]:
    faults, weights = [*shares, None], [*shares.values(), 1 - sum(shares.values())]
    return lambda call: dice.choices(faults, weights)[0] if call.method == method else None


def _address(given: str, option: str) -> tuple[str, int]:
    host, _, port = given.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise typer.BadParameter("must be a host and a port", param_hint=option)
    return host, int(port)


if __name__ == "__main__":
    typer.run(main)
