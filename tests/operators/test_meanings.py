"""Every code that an adapter lists has plain words, and a next step for each reader."""

import re

import pytest

from channels.catalog import DECLARATIONS
from channels.mail import bounces
from channels.slack.codes import KIND_OF
from channels.text import twilio, twilio_reports
from handbell.explaining.reasons import Reader, in_plain_words, remedy
from notices.channel import TRAITS, Channel
from notices.routing import NOT_AVAILABLE
from notices.status import Status

LISTED = {
    Channel.HQ: {*KIND_OF},
    Channel.SLACK: {*KIND_OF},
    Channel.TEXT: {"21408", "21611", *twilio._BLOCKING, *twilio_reports._SENDERS_FAULTS},
    Channel.EMAIL: {*bounces.SENDERS_FAULTS, bounces.MAILBOX_FULL, bounces.TOO_LARGE},
}
OF_THE_CONFIG = re.compile(r"\[(channels|http)|_env\b|SSL_CERT|milestone")


@pytest.mark.parametrize("channel", LISTED)
def test_each_code_has_a_cause_and_a_next_step_fit_for_each_reader(channel):
    declared = DECLARATIONS[channel]
    assert LISTED[channel] | set(declared.suppresses) - {"complaint"} <= set(declared.failures)
    for code, meaning in [*declared.failures.items(), *declared.doubts.items()]:
        for reader in Reader:
            step = remedy(meaning, channel, reader)
            said = f"{meaning.cause} {step}"
            assert meaning.cause.endswith("."), code
            assert step.endswith("."), (code, reader)
            assert "retry" not in said.lower(), code  # Only the retry's own check may offer one.
            assert reader is Reader.SHELL or "`" not in said, code
            assert reader is not Reader.TENANT or not OF_THE_CONFIG.search(said), code


def test_only_operators_are_told_of_milestones():
    for channel in (one for one, traits in TRAITS.items() if traits.not_available):
        for reader in Reader:
            said = in_plain_words(channel, Status.SKIPPED, NOT_AVAILABLE, reader)
            assert ("milestone" in said) == (reader is not Reader.TENANT)
