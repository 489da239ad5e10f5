"""What relays are known to answer, and what each answer must do."""

import random
import re

import pytest

from channels.mail import codes
from channels.mail.replies import Envelope, Reply, Step, acceptance, failure
from channels.mail.smtp import dot_stuffed
from notices.outcome import Kind

ENVELOPE = Envelope("notify@example.com", "ann1@example.test")
NOT_VERIFIED = "554 Message rejected: Email address is not verified. These failed the check: "
MEANINGS = f"""
GREETING  | blocked account_refused | 554 5.7.1 No service
GREETING  | retry throttled | 421 Too many concurrent SMTP connections; please try again later
GREETING  | retry 4.3.2 | 421 4.3.2 Service shutting down
STARTTLS  | blocked starttls_unavailable | 454 4.7.0 TLS not available due to local problem
LOGIN     | blocked login_refused | 454 4.7.0 Temporary authentication failure
LOGIN     | blocked login_refused | 535 5.7.8 Username and Password not accepted
SENDER    | blocked sender_refused | 550 No
SENDER    | blocked sender_refused | 451 4.1.8 Domain of sender does not resolve
SENDER    | blocked quota_exceeded | 451 Authentication failed: Maximum credits exceeded
SENDER    | blocked quota_exceeded | 452 4.7.1 Quota exceeded
SENDER    | retry throttled | 421 4.7.0 Try again later, closing connection
SENDER    | retry 4.3.0 | 451 4.3.0 Try later
RECIPIENT | refused 5.1.1 | 550 5.1.1 <ann1@example.test>: Recipient address rejected: User unknown
RECIPIENT | refused smtp_550 | 550 No such user
RECIPIENT | refused 5.7.1 | 554 5.7.1 <ann1@example.test>: Relay access denied
RECIPIENT | refused 5.2.2 | 552 5.2.2 The mailbox is over its daily quota
RECIPIENT | refused smtp_552 | 552 Mailbox quota exceeded
RECIPIENT | retry 4.2.1 | 450 4.2.1 The user is receiving mail too quickly
RECIPIENT | retry 4.7.1 | 450 4.7.1 Greylisted
RECIPIENT | blocked sender_refused | 553 5.7.1 <notify@example.com>: Sender address rejected: no
RECIPIENT | blocked account_refused | 554 5.7.1 <unknown[10.0.0.1]>: Client host rejected: denied
RECIPIENT | blocked login_required | 530 5.7.0 Authentication required
DATA      | retry 5.5.1 | 503 5.5.1 Bad sequence of commands
DATA      | blocked quota_exceeded | 550 5.4.5 Daily user sending quota exceeded
DOT       | retry throttled | 454 Throttling failure: Maximum sending rate exceeded
DOT       | blocked quota_exceeded | 454 Throttling failure: Daily message quota exceeded
DOT       | retry throttled | 432 4.3.2 Concurrent connections limit exceeded
DOT       | blocked quota_exceeded | 554 5.2.0 STOREDRV.Submission:SubmissionQuotaExceededException
DOT       | blocked sender_refused | 550 5.7.60 SMTP; Client may not send as this sender
DOT       | blocked sender_refused | 550 The from address does not match a verified Sender Identity
DOT       | blocked sender_refused | {NOT_VERIFIED}Acme <notify@example.com>
DOT       | blocked sender_refused | {NOT_VERIFIED}ann1@example.test, notify@example.com
DOT       | refused recipient_not_verified | {NOT_VERIFIED}Ann <ann1@example.test>
DOT       | blocked sender_refused | 403 You are not authorized to send from that email address
DOT       | blocked quota_exceeded | 554 5.7.1 Quota exceeded
DOT       | refused smtp_552 | 552 The recipient is over quota
DOT       | refused 5.3.4 | 552 5.3.4 Message size exceeds fixed limit
DOT       | refused 5.7.1 | 554 5.7.1 This looks like spam
DOT       | retry 4.3.0 | 451 4.3.0 Queue file write error
DOT       | unknown unrecognised_answer | 221 Bye
"""


def reply(line):
    return Reply(int(line[:3]), (line[4:],))


@pytest.mark.parametrize("row", MEANINGS.strip().splitlines())
def test_a_reply_has_its_meaning(row):
    step, meaning, line = (part.strip() for part in row.split("|"))
    outcome = failure(Step[step], reply(line), ENVELOPE)
    assert f"{outcome.kind} {outcome.code}" == meaning
    assert outcome.rate_limited == (outcome.code == "throttled")
    assert outcome.kind is not Kind.BLOCKED or outcome.code in codes.FAILURES


@pytest.mark.parametrize("address", ["throttled@example.test", "ann@sendasdenied.test"])
def test_no_address_can_hold_the_connection_by_being_quoted(address):
    envelope = ENVELOPE._replace(recipient=address)
    for quoted in (f"<{address}>:", *(f"{part}..." for part in address.split("@"))):
        assert failure(Step.RECIPIENT, reply(f"550 {quoted} no"), envelope).kind is Kind.REFUSED


@pytest.mark.parametrize(
    ("line", "reference"),
    [
        ("250 2.0.0 Ok: queued as 4F2A81C0D3", "4F2A81C0D3"),
        ("250 OK id=1rX9aB-000Cde-2F", "1rX9aB-000Cde-2F"),
        ("250 Ok 0100018c2f-5e6a7b8c-1d2e-000000", "0100018c2f-5e6a7b8c-1d2e-000000"),
        ("250 2.0.0 3B1Cx9 Message accepted for delivery", "3B1Cx9"),
        ("250 2.0.0 OK  1700000000 d9443c01a7336-1f4.12 - gsmtp", "d9443c01a7336-1f4.12"),
        ("250 Great success", None),
        ("250 Ok: queued as requested", None),
        ("250 Ok: queued as ann1@example.test", None),
        ("250 Ok: queued as ann1", None),
    ],
)
def test_the_reference_is_an_id_and_never_an_address_or_prose(line, reference):
    assert acceptance(reply(line), ENVELOPE).reference == reference


def test_whatever_a_relay_says_the_code_is_plain_and_only_the_dot_leaves_doubt():
    dice, words = random.Random(1), MEANINGS.split()
    for _ in range(3000):
        step, text = dice.choice(list(Step)), " ".join(dice.choices(words, k=dice.randrange(8)))
        outcome = failure(step, Reply(dice.randrange(200, 600), (text,)), ENVELOPE)
        assert re.fullmatch(r"[a-z_]+|smtp_\d{3}|[45]\.\d\.\d+", outcome.code)
        assert outcome.kind is not Kind.ACCEPTED
        assert outcome.kind is not Kind.UNKNOWN or step is Step.DOT


def test_no_content_ends_a_mail_early_and_all_of_it_reads_back():
    dice = random.Random(1)
    for _ in range(1000):
        content = b"".join(dice.choices([b".", b"a", b"\r\n"], k=dice.randrange(12))) + b"\r\n"
        lines = dot_stuffed(content).splitlines(keepends=True)
        assert b".\r\n" not in lines
        assert b"".join(line.removeprefix(b".") for line in lines) == content
