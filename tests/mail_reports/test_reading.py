"""What the mail hook makes of a body."""

import json
import random
import re
from base64 import encodebytes

import pytest

from channels.hook import Heard
from channels.mail import DECLARATION
from channels.mail.hook import HOOK, read
from channels.mail.providers import headers_for
from channels.mail.settings import SmtpSettings
from notices.ids import new_attempt_id, new_id
from notices.settings import PluginSettings

from . import samples
from .samples import encoded, fate, feedback, multipart, notice, postmark, quoted, ses, ses_bounce

A = "dlv_0123456789abcdef01234567.89abcdef01"
OTHER = "dlv_0123456789abcdef01234567.0000000000"
UNKNOWN_USER = "smtp; 550 5.1.1 <zoe@example.com>: no such user"

# The body, then the report's kind, the status that it moves to, and its code.
REPORTS = [
    (notice(A), "failed failed 5.1.1"),
    (notice(OTHER, envelope=A), "failed failed 5.1.1"),
    (notice(A, envelope="the-relays-own"), "failed failed 5.1.1"),
    (notice(A, "Failed (for good)", "5.2.2 (full)"), "failed failed 5.2.2"),
    (notice(A, status="4.4.1"), "failed failed relay_gave_up"),
    (notice(A, status="5.7.1"), "failed failed 5.7.1"),
    (notice(A, status="5.7.26"), "failed failed 5.7.26"),
    (notice(A, status=f"5.0.0\nDiagnostic-Code: {UNKNOWN_USER}"), "failed failed 5.1.1"),
    (notice(A, status="5.0.0\nDiagnostic-Code: smtp; 5.1.1.9 is busy"), "failed failed bounced"),
    (notice(A, "delivered", "2.0.0"), "delivered delivered"),
    (notice(A, "relayed", "2.0.0"), "relayed sent"),
    (notice(A, "expanded", "2.0.0"), "expanded sent"),
    (notice(A, "delayed", "4.4.1"), "delayed sent"),
    (notice(A, more=[fate("delivered", "2.0.0")]), "delivered delivered"),
    (
        b"From MAILER-DAEMON  Thu Jan  1 00:00:00 2026\n" + notice(A),
        "failed failed 5.1.1",
    ),
    (
        b"Content-Type: multipart/mixed; boundary=out\n\n--out\n" + notice(A) + b"\n--out--",
        "failed failed 5.1.1",
    ),
    (
        multipart(
            (
                "message/global-delivery-status\nContent-Transfer-Encoding: base64",
                encodebytes(f"Original-Envelope-Id: {A}\n\n{fate('failed', '')}".encode()).decode(),
            )
        ),
        "failed failed bounced",
    ),
    (feedback(A), "complaint sent"),
    (ses(A, "Send"), "sent sent"),
    (ses(A, "Delivery"), "delivered delivered"),
    (encoded(samples.ses_event(A, "Delivery")), "delivered delivered"),
    (ses(A, "DeliveryDelay"), "delayed sent"),
    (ses(A, "Reject"), "failed failed content_refused"),
    (ses_bounce(A, "Permanent", "General", status="5.1.1"), "failed failed 5.1.1"),
    (ses_bounce(A, "Permanent", "Suppressed", status="5.1.1"), "failed failed suppressed_by_relay"),
    (ses_bounce(A, "Transient", "MailboxFull"), "failed failed 5.2.2"),
    (
        ses_bounce(A, "Transient", "General", action="failed", status="4.4.7"),
        "failed failed relay_gave_up",
    ),
    (ses_bounce(A, "Transient", "General"), "soft_bounce sent"),  # As an auto-reply comes.
    (ses(A, "Complaint", complaintSubType=None), "complaint sent"),
    (
        ses(A, "Complaint", complaintSubType="OnAccountSuppressionList"),
        "failed failed suppressed_by_relay",
    ),
    (
        encoded(
            {
                "notificationType": "Delivery",
                "mail": {"headers": [{"name": "Message-Id", "value": f"<{A}@example.com>"}]},
            }
        ),
        "delivered delivered",
    ),
    (postmark(A, "Delivery"), "delivered delivered"),
    (
        postmark(A, "Bounce", Type="HardBounce", Details=UNKNOWN_USER),
        "failed failed 5.1.1",
    ),
    (postmark(A, "Bounce", Type="HardBounce", Details="Go away"), "failed failed bounced"),
    (postmark(A, "Bounce", Type="DMARCPolicy"), "failed failed dmarc_failed"),
    (postmark(A, "Bounce", Type="Transient"), "delayed sent"),
    (postmark(A, "Bounce", Type="SoftBounce"), "soft_bounce sent"),
    (postmark(A, "Bounce", Type="AutoResponder"), "auto_reply sent"),
    (postmark(A, "SpamComplaint", Type="SpamComplaint"), "complaint sent"),
]
NO_REPORTS = {
    "empty": b"",
    "an auto-reply": samples.auto_reply(A),
    "another's mail": notice("20260101.abc"),
    "an unknown action": notice(A, "pondered"),
    "a forwarded bounce": multipart(("message/rfc822", notice(A).decode()), boundary="out"),
    "an id in the body alone": notice("x", body=f"Message-ID: <{A}@example.com>"),
    "not spam": feedback(A, "not-spam"),
    "not spam, by SES": ses(A, "Complaint", complaintFeedbackType="not-spam"),
    "an opening": postmark(A, "Open"),
    "broken JSON": b'{"RecordType": ',
    "deep JSON": b'{"a":' * 200_000,
    "deep parts": b"".join(
        b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(100_000)
    ),
    "deep quotes": b"Content-Type: message/rfc822\n\n" * 100_000,
    "many parts": b"Content-Type: multipart/mixed; boundary=a\n\n" + b"--a\n\n" * 1_000_000,
    "many parameters": b'Content-Type: multipart/mixed; a="' + b";" * 1_000_000,
}


@pytest.mark.parametrize(("body", "expected"), REPORTS, ids=range(len(REPORTS)))
def test_a_report_names_its_attempt_and_says_what_became_of_it(body, expected):
    attempt, report, *_ = read(body)
    assert attempt == A
    assert " ".join(filter(None, (report.kind, report.status, report.code))) == expected
    assert report.blames_sender == expected.endswith(("5.7.26", "dmarc_failed"))


@pytest.mark.parametrize("name", NO_REPORTS)
def test_anything_else_is_no_report(name):
    assert read(NO_REPORTS[name]).report is None


def test_a_report_in_the_quoted_mail_is_not_taken_for_the_notices_own():
    inner = multipart(("message/delivery-status", fate("delivered", "2.0.0")), quoted(OTHER))
    heard = read(notice(A, body=inner.decode().replace("B/1", "inner")))
    assert (heard.attempt, heard.report.kind) == (A, "failed")


def test_the_headers_that_label_a_mail_are_the_labels_that_events_give_back():
    def headers(**table):
        return headers_for(SmtpSettings(host="127.0.0.1", **{"from": "a@b.test"}, **table), attempt)

    attempt = new_attempt_id(new_id("dlv"))
    assert headers() == {}

    for_ses = headers(provider="ses", configuration_set="set")
    name, value = for_ses["X-SES-MESSAGE-TAGS"].split("=")
    assert for_ses["X-SES-CONFIGURATION-SET"] == "set" and "." not in value
    assert (
        read(encoded({"eventType": "Send", "mail": {"tags": {name: [value]}}})).attempt == attempt
    )

    [(name, value)] = headers(provider="postmark").items()
    metadata = {name.removeprefix("X-PM-Metadata-"): value}
    assert read(encoded({"RecordType": "Delivery", "Metadata": metadata})).attempt == attempt


@pytest.mark.parametrize(
    ("part", "instead"),
    [
        ("https", "http"),
        ("https", "javascript"),
        (".com/", ".com.example.com/"),
        (".com/", ".com@example.com/"),
        ("eu-west-1.", "s3."),
        ("eu-west-1.", "s3-eu-west-1."),
        ("Token", '"><b>'),
        ("fb", "fb\n"),
        ("fb", "\x1b[2J"),
    ],
)
def test_only_snss_own_address_is_offered_for_confirming(part, instead):
    assert read(samples.subscription()) == Heard(confirmation_url=samples.SUBSCRIBE_URL)
    assert read(samples.subscription(samples.SUBSCRIBE_URL.replace(part, instead))) == Heard()


def test_a_plugins_table_may_name_the_hooks_secret():
    table = PluginSettings(adapter="other", hook_secret_env="SECRET")
    assert HOOK.secret(table, {"SECRET": "open"}, None) == "open"
    assert HOOK.secret(PluginSettings(adapter="other"), {"SECRET": "open"}, None) is None


def assert_is_sound(heard):
    assert (heard.attempt is None) == (heard.report is None)
    if report := heard.report:
        assert report.identity == f"{heard.attempt}:{report.kind}"
        if report.status == "failed":
            assert report.code in DECLARATION.failures or re.fullmatch(
                r"5\.\d\.\d{1,3}", report.code
            )
        else:
            assert report.code is None


def test_any_bytes_give_a_report_or_nothing():
    chance = random.Random(1)
    splinters = [b"\0", b"\xff", b"\r", b"\n", b"\n\n", b'"', b"--", b"*0*=", b"=?x?b?", b"\\ud800"]
    splinters += [
        b"\nContent-Transfer-Encoding: %b\n" % name
        for name in (b"base64", b"quoted-printable", b"x-uuencode", b"\xe9")
    ]
    for _ in range(4000):
        body = bytearray(chance.choice(REPORTS)[0])
        for _ in range(chance.randint(1, 5)):
            start = chance.randrange(len(body) + 1)
            piece = chance.choice([*splinters, chance.randbytes(4), body[:start], b""])
            body[start : start + chance.choice([0, 1, 30])] = piece
        assert_is_sound(read(bytes(body)))


def test_json_of_any_shape_gives_a_report_or_nothing():
    chance = random.Random(2)

    def reshaped(value):
        if chance.random() < 0.1:
            return chance.choice(
                [None, 5, True, "", "\0\ud800", [], {}, [[]], [value], {"0": value}]
            )
        if isinstance(value, dict):
            return {name: reshaped(child) for name, child in value.items()}
        return [reshaped(child) for child in value] if isinstance(value, list) else value

    documents = [json.loads(body) for body, _ in REPORTS if body.startswith(b"{")]
    documents += [json.loads(one["Message"]) for one in documents if "Message" in one]
    for _ in range(4000):
        assert_is_sound(read(encoded(reshaped(chance.choice(documents)))))
