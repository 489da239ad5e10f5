"""The whole product against a real Postfix."""

import random
from base64 import b64encode
from email import message_from_bytes, policy
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.servers import start_postfix

from .relays import HOOK_SECRET, SUBJECT, TEXT, adapter_for, install, queue, send

PDF = b"%PDF-1.7\n" + random.Random(1).randbytes(200_000)


@pytest.fixture(scope="module")
def postfix():
    with start_postfix() as postfix:
        yield postfix


def post_report(site, notice):
    login = "Basic " + b64encode(f"postfix:{HOOK_SECRET}".encode()).decode()
    headers = {"Authorization": login, "Content-Type": "message/rfc822"}
    request = Request(f"{site.http_url}/hooks/email", notice, headers)
    build_opener(ProxyHandler({})).open(request, timeout=30).close()


def test_a_mail_arrives_as_it_was_meant_and_an_unknown_user_fails_at_once(site, postfix):
    install(site, postfix)
    encoded = b64encode(PDF).decode()
    pdf = {"filename": "счёт.pdf", "content_type": "application/pdf", "content_base64": encoded}
    to_nobody, to_ann = queue(site, "nobody"), queue(site, "ann", attachments=[pdf])
    with site.worker():
        refused, sent = site.wait_for(to_nobody, "failed"), site.wait_for(to_ann, "sent")
    assert (refused.reason, refused.attempts) == ("5.1.1", 1)

    stored = postfix.wait_for_mail("ann", f"id {sent.reference}")
    mail = message_from_bytes(stored, policy=policy.default)
    assert mail["Subject"] == SUBJECT
    assert mail.get_body(["plain"]).get_content().startswith(TEXT)
    html = mail.get_body(["html"]).get_content()
    assert "<h1>Счёт</h1>" in html
    assert "From here &amp; &lt;on&gt;" in html
    [attached] = mail.iter_attachments()
    assert (attached.get_filename(), attached.get_content()) == ("счёт.pdf", PDF)


def test_postfixs_own_notices_settle_their_deliveries(embedded, postfix):
    install(embedded, postfix)
    embedded.spawn("handbell", "run", ready="serving HTTP")
    for user, action, status in [("bob", "delivered", "delivered"), ("moved", "failed", "failed")]:
        id = queue(embedded, user)
        queue_id = embedded.wait_for(id, "sent").reference
        notice = postfix.wait_for_mail("notify", f"Queue-ID: {queue_id}", f"Action: {action}")
        post_report(embedded, notice)
        settled = embedded.wait_for(id, status)
    assert settled.reason == "address_refused"  # The missing mailbox is the one behind the alias.


def test_a_sender_that_postfix_refuses_holds_the_connection_and_fails_no_mail(postfix):
    outcome = send(adapter_for(postfix, **{"from": "banned@example.test"}))
    assert (outcome.kind, outcome.code) == ("blocked", "sender_refused")
