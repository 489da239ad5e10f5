"""Another package serves the email channel."""

import json

from channels.conformance import Reply, Subject, breaches
from channels.conformance.provider import Provider
from notices.request import Recipient

PLUGIN = """
import json

from channels.adapter import Adapter, CallFailed
from channels.transport import Transport
from notices.outcome import Kind, Outcome
from notices.routing import Skip


class PostOffice(Adapter):
    def __init__(self, base_url):
        self._transport = Transport(base_url)

    def address_of(self, recipient):
        return recipient.email or Skip("no_address", "The request gave no email.")

    def send(self, attempt):
        mail = attempt.mail
        files = {one.filename: one.content.decode() for one in mail.attachments}
        body = json.dumps([attempt.destination, mail.to_name, mail.subject, mail.html, files])
        try:
            answer = self._transport.request("POST", "mails", {}, body.encode(), attempt.deadline)
        except CallFailed as failure:
            return failure.outcome
        if answer.status == 429:
            return Outcome(Kind.RETRY, "slow", rate_limited=True, delay=answer.retry_after())
        if answer.status != 201 or answer.body != b'{"id": "m-1"}':
            return Outcome(Kind.UNKNOWN, "unreadable")
        return Outcome(Kind.ACCEPTED, reference="m-1", receipt_follows=True)
"""
TAKEN = Reply(201, {"id": "m-1"})


def install(folder, monkeypatch):
    (folder / "post_office.py").write_text(PLUGIN)
    metadata = folder / "post_office-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: post-office\nVersion: 1\n")
    entry_points = "[handbell.adapters]\npost-office = post_office:PostOffice\n"
    (metadata / "entry_points.txt").write_text(entry_points)
    monkeypatch.syspath_prepend(folder)


def test_a_plugin_is_given_the_mail_laid_out(embedded, monkeypatch):
    install(embedded.folder, monkeypatch)
    with Provider(TAKEN).listen() as provider:
        table = {"adapter": "post-office", "base_url": provider.url, "hook_secret_env": "HOOK"}
        embedded.configure(
            channels={"email": table},
            types={"letter": {"channels": ["email"], "title": "Hello", "body": "{{ text }}"}},
        )
        id = embedded.queue(
            "R&D",
            type="letter",
            to=[{"person": "m1", "name": "Zoë", "email": "zoe@example.com"}],
            attachments=[{"filename": "a.txt", "content_base64": "aGk="}],
        )
        with embedded.worker():
            assert embedded.wait_for(id, "sent").reference == "m-1"
    [request] = provider.requests
    to, name, subject, html, files = json.loads(request.body)
    assert (to, name, subject, files) == ("zoe@example.com", "Zoë", "Hello", {"a.txt": "hi"})
    assert "R&amp;D" in html


def test_the_conformance_suite_gives_it_a_mail(tmp_path, monkeypatch):
    install(tmp_path, monkeypatch)
    from post_office import PostOffice

    subject = Subject(
        build=lambda base_url, secret: PostOffice(base_url),
        recipient=Recipient("person", "m1", email="zoe@example.com"),
        success=TAKEN,
        reference="m-1",
    )
    assert not breaches(subject)
