"""The adapter against the stand-in relay, over sockets."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from channels import writes
from channels.adapter import Doubt
from handbell.standins import SmtpStandIn, Stage
from handbell.standins.faults import Drip, Drop, Hang, Say
from notices.outcome import CannotTell, Kind, Outcome
from notices.words import Attachment
from tests.adapters.tls import certificate

from .relays import LOGIN, MAIL, WITH_LOGIN, adapter_for, send

BEFORE_THE_DOT = [stage for stage in Stage if stage is not Stage.DOT]
# More than the sockets hold, so that a fault in its body comes before its end is written.
LARGE = replace(MAIL, attachments=[Attachment("a.bin", "application/pdf", bytes(12_000_000))])


@pytest.fixture
def relay():
    with SmtpStandIn() as relay:
        yield relay


@pytest.fixture
def trusted(tmp_path, monkeypatch):
    pem = certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    return pem


@pytest.fixture
def secure_relay(trusted):
    with SmtpStandIn(security="starttls", certificate=trusted, login=LOGIN) as relay:
        yield relay


def test_a_mail_is_accepted_under_the_relays_id_with_its_dots_intact(relay):
    outcome = send(adapter_for(relay))
    [mail] = relay.mails
    assert outcome == Outcome(Kind.ACCEPTED, reference=mail.queue_id, receipt_follows=True)
    assert (mail.sender, mail.recipient) == ("notify@example.com", "ann@example.test")
    assert mail.parsed().get_body(["plain"]).get_content().splitlines() == ["One", ".", "..two"]


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("mechanism", ["PLAIN", "LOGIN"])
def test_it_logs_in_under_tls_once_for_many_mails(trusted, security, mechanism):
    with SmtpStandIn(security=security, certificate=trusted, login=LOGIN) as relay:
        relay.mechanisms = ["XOAUTH2", mechanism]
        adapter = adapter_for(relay, **WITH_LOGIN)
        assert [send(adapter).kind for _ in range(3)] == [Kind.ACCEPTED] * 3
        assert relay.stages[Stage.GREETING] == relay.stages[Stage.AUTH] == 1


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("flaw", ["another host", "expired", "untrusted"])
def test_a_wrong_certificate_blocks_before_the_password_leaves(
    tmp_path, monkeypatch, security, flaw
):
    host = "127.0.0.2" if flaw == "another host" else "127.0.0.1"
    pem = certificate(tmp_path, host, days=-1 if flaw == "expired" else 1)
    if flaw != "untrusted":
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    with SmtpStandIn(security=security, certificate=pem, login=LOGIN) as relay:
        assert send(adapter_for(relay, **WITH_LOGIN)) == Outcome(Kind.BLOCKED, "bad_certificate")
        assert not relay.stages[Stage.AUTH]


@pytest.mark.parametrize(
    ("security", "code"), [("starttls", "starttls_unavailable"), ("tls", "tls_failure")]
)
def test_it_never_falls_back_on_plain_text(relay, security, code):
    assert send(adapter_for(relay, security=security)) == Outcome(Kind.BLOCKED, code)
    assert not relay.stages[Stage.MAIL]


def test_bytes_slipped_in_before_tls_end_the_connection(secure_relay):
    secure_relay.fail(Stage.STARTTLS, Say("220 Go ahead\r\n250 AUTH PLAIN"))
    outcome = send(adapter_for(secure_relay, **WITH_LOGIN))
    assert outcome == Outcome(Kind.RETRY, "unrecognised_answer")


def test_each_fault_of_the_login_blocks_and_is_named(secure_relay):
    def code(**keys):
        outcome = send(adapter_for(secure_relay, **keys))
        assert outcome.kind is Kind.BLOCKED
        return outcome.code

    assert code(password="wrong", **WITH_LOGIN) == "login_refused"
    assert secure_relay.stages[Stage.AUTH] == 1
    assert code() == "login_required"
    assert code(security="none") == "tls_required"
    secure_relay.mechanisms = ["XOAUTH2"]
    assert code(**WITH_LOGIN) == "login_unavailable"


@pytest.mark.parametrize("stage", BEFORE_THE_DOT)
def test_any_mishap_before_the_dot_is_a_retry(secure_relay, stage):
    adapter = adapter_for(secure_relay, **WITH_LOGIN)
    mail = LARGE if stage is Stage.BODY else MAIL
    for fault in (Drop(False), Say("421 4.3.2 Closing"), Say("¿what?"), Say("299 Odd")):
        secure_relay.fail(stage, fault)
        assert send(adapter, mail=mail).kind is Kind.RETRY, fault
    assert secure_relay.ended == []
    assert send(adapter).kind is Kind.ACCEPTED


@pytest.mark.parametrize("fault", [Hang(False), Drip(600, stored=False)])
def test_silence_or_a_drip_before_the_dot_ends_by_the_deadline_as_a_retry(trusted, fault):
    def outcome_with_it_at(stage):
        with SmtpStandIn(security="starttls", certificate=trusted, login=LOGIN) as relay:
            relay.fail(stage, fault)
            mail = LARGE if stage is Stage.BODY else MAIL
            return send(adapter_for(relay, **WITH_LOGIN), seconds=1.5, mail=mail)

    with ThreadPoolExecutor(len(BEFORE_THE_DOT)) as threads:
        outcomes = set(threads.map(outcome_with_it_at, BEFORE_THE_DOT))
    assert outcomes <= {Outcome(Kind.RETRY, "timeout"), Outcome(Kind.RETRY, "connect_timeout")}


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (Drop(stored=True), "connection_lost"),
        (Drop(stored=False), "connection_lost"),
        (Hang(stored=True), "timeout"),
        (Drip(8), "timeout"),
        (Say("¿what?"), "unrecognised_answer"),
        (Say("354 Go on"), "unrecognised_answer"),
        (Say("250-Ok\r\n550 No"), "unrecognised_answer"),
        (Say("250 " + "x" * 100_000), "unrecognised_answer"),
        (Say("250-x\r\n" * 20_000 + "250 Ok"), "unrecognised_answer"),
    ],
)
def test_silence_or_nonsense_after_the_dot_is_unknown_and_nothing_is_repeated(relay, fault, code):
    adapter = adapter_for(relay)
    send(adapter)
    relay.fail(Stage.DOT, fault)
    assert send(adapter, seconds=2 if code == "timeout" else 20) == Outcome(Kind.UNKNOWN, code)
    assert len(relay.ended) == 2
    assert send(adapter).reference == relay.mails[-1].queue_id


def test_an_acceptance_stands_whatever_follows_it(relay):
    adapter = adapter_for(relay)
    relay.fail(Stage.DOT, Say("250 Ok\r\n421 Closing", stored=True))
    assert [send(adapter).kind, send(adapter).kind] == [Kind.ACCEPTED] * 2
    assert relay.stages[Stage.GREETING] == 2


def test_only_the_dot_counts_as_a_write(relay):
    adapter = adapter_for(relay)
    relay.fail(Stage.DATA, Drop(False))
    with writes.watching(writes.clock_gap()):
        send(adapter)
        assert not writes.have_begun()
        send(adapter)
        assert writes.have_begun()


def test_nothing_is_sent_past_the_deadline_or_after_the_machine_slept_through_it(relay):
    adapter = adapter_for(relay)
    send(adapter)
    assert send(adapter, seconds=-1).kind is Kind.RETRY
    with writes.watching(writes.clock_gap() - 3600):
        assert send(adapter).kind is Kind.RETRY
    assert len(relay.ended) == 1


def test_no_dot_is_written_with_too_little_time_left_for_its_answer(relay):
    relay.fail(Stage.DATA, Drip(1.6))
    assert send(adapter_for(relay), seconds=2).kind is Kind.RETRY
    assert relay.ended == []


@pytest.mark.parametrize("fault", [None, Hang(False), Say("421 4.4.2 Idle"), Say("452 No more")])
def test_a_stale_connection_is_replaced_unnoticed(relay, fault):
    adapter = adapter_for(relay)
    send(adapter)
    if fault:
        relay.fail(Stage.MAIL, fault)
    else:
        relay.hang_up()
    assert send(adapter, seconds=4).kind is Kind.ACCEPTED
    assert (len(relay.mails), relay.stages[Stage.GREETING]) == (2, 2)


def test_an_unknown_user_fails_alone(relay):
    adapter = adapter_for(relay)
    assert send(adapter, "unknown@example.test") == Outcome(Kind.REFUSED, "5.1.1")
    assert send(adapter).kind is Kind.ACCEPTED


def test_an_address_can_add_no_command(relay):
    with pytest.raises(ValueError, match="header"):
        send(adapter_for(relay), "ann@example.test>\r\nRCPT TO:<eve@example.test")
    assert not relay.stages[Stage.RCPT]


def test_a_mail_over_the_relays_size_is_refused_unsent(relay):
    relay.extensions = ["SIZE 100"]
    assert send(adapter_for(relay)) == Outcome(Kind.REFUSED, "too_large")
    assert not relay.stages[Stage.DATA]


def test_a_relay_that_is_down_is_a_retry():
    with SmtpStandIn() as relay:
        adapter = adapter_for(relay)
    assert send(adapter) == Outcome(Kind.RETRY, "connection_refused")


def test_notices_are_asked_for_only_where_they_are_offered_and_read(relay):
    def options(**keys):
        send(adapter_for(relay, **keys), attempt="a+1")
        return relay.mails[-1].options

    assert options() == {"RET": "HDRS", "ENVID": "a+2B1", "NOTIFY": "FAILURE"}
    assert options(hook_secret_env="HOOK")["NOTIFY"] == "SUCCESS,FAILURE"
    relay.extensions = []
    assert options(hook_secret_env="HOOK") == {}


def test_under_random_faults_and_many_threads_each_outcome_is_true(relay):
    shares = {(stage, Drop(False)): 0.03 for stage in Stage}
    shares |= {(stage, Say("what?")): 0.02 for stage in Stage}
    relay.fail_by_chance(shares | {(Stage.DOT, Drop(True)): 0.05}, seed=1)
    adapter = adapter_for(relay)
    people = [f"p{number}@example.test" for number in range(300)]
    with ThreadPoolExecutor(8) as threads:
        outcomes = dict(zip(people, threads.map(lambda to: send(adapter, to), people), strict=True))
    kept = {mail.recipient: mail.queue_id for mail in relay.mails}
    ended = [mail.recipient for mail in relay.ended]
    assert len(set(ended)) == len(ended)
    assert set(relay.counts().values()) == {1}
    assert {one.kind for one in outcomes.values()} == {Kind.ACCEPTED, Kind.RETRY, Kind.UNKNOWN}
    for person, outcome in outcomes.items():
        if outcome.kind is Kind.ACCEPTED:
            assert outcome.reference == kept[person]
        elif outcome.kind is Kind.RETRY:
            assert person not in ended


def test_check_tries_tls_and_the_login_and_sends_nothing(secure_relay):
    [good] = adapter_for(secure_relay, hook_secret_env="HOOK", **WITH_LOGIN).check(20)
    assert good == ("ok", "the relay took the login over verified TLS")
    [bad] = adapter_for(secure_relay, "wrong", **WITH_LOGIN).check(20)
    assert bad.level == "error"
    assert "login_refused" in bad.message
    assert not secure_relay.stages[Stage.MAIL]


def test_a_new_password_is_new_credentials(relay):
    old, new = (adapter_for(relay, password, **WITH_LOGIN) for password in ("old", "new"))
    assert old.credentials_digest != new.credentials_digest


def test_a_doubt_is_never_taken_for_absence(relay):
    answers = adapter_for(relay).look_up("ann@example.test", [Doubt("a", 0, 1)], time.time(), 1)
    assert answers == {"a": CannotTell("no_mail_hook")}
