"""The whole product against the stand-in relay."""

from handbell.standins import SmtpStandIn, Stage
from handbell.standins.faults import Drop
from tests.adapters.tls import certificate
from tests.support.waiting import free_port, wait_until

from .relays import HOOK_SECRET, LOGIN, WITH_LOGIN, install, queue


def test_a_report_settles_a_mail_whose_answer_was_lost(embedded):
    with SmtpStandIn(hook_url=f"{embedded.http_url}/hooks/email", hook_secret=HOOK_SECRET) as relay:
        install(embedded, relay)
        relay.fail(Stage.DOT, Drop(stored=True), times=2)
        embedded.spawn("handbell", "run", ready="serving HTTP")
        arrives, bounces = queue(embedded, "ann"), queue(embedded, "bounce")
        embedded.wait_for(arrives, "delivered")
        assert embedded.wait_for(bounces, "failed").reason == "5.1.1"
        assert len(relay.ended) == 2


def test_check_names_a_wrong_password_and_a_right_one_lets_held_mail_go(embedded, tmp_path):
    pem = certificate(tmp_path)
    with SmtpStandIn(security="starttls", certificate=pem, login=LOGIN) as relay:
        embedded.environment |= {"SSL_CERT_FILE": str(pem), "SMTP_PASSWORD": "not this one"}
        install(embedded, relay, **WITH_LOGIN)
        assert "login_refused" in embedded.cli("check", exit=1).stdout

        id = queue(embedded, "ann")
        worker = embedded.spawn_worker()
        wait_until(
            lambda: relay.stages[Stage.AUTH] > 2 and embedded.delivery(id).status == "queued"
        )
        worker.terminate()
        worker.wait()
        embedded.spawn_worker(SMTP_PASSWORD=LOGIN.password)
        assert embedded.wait_for(id, "sent").attempts == 1
        assert "not this one" not in embedded.logs()
        assert "ann@example.test" not in embedded.logs()


def test_the_stand_ins_command_serves_a_relay(embedded):
    relay = SmtpStandIn(port=free_port())
    addresses = ["--slack", "127.0.0.1:0", "--twilio", "127.0.0.1:0"]
    command = ["python", "-m", "handbell.standins", *addresses, "--smtp", f"127.0.0.1:{relay.port}"]
    embedded.spawn(*command, ready="stand-ins ready")
    install(embedded, relay)
    assert "the relay answered" in embedded.cli("check", exit=None).stdout
