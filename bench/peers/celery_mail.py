"""Celery with Apprise, with a task for each mail."""

import os
import ssl
import sys
from functools import cache
from pathlib import Path
from threading import local
from typing import Any

from bench import letter
from bench.peers import publish
from bench.peers.celery_apprise import app

_RELAY_PORT = int(os.environ["BENCH_RELAY_PORT"])
_of_thread = local()

# Apprise loads the system's certificates for every mail, TLS or not. That takes ten times as long
# as all the rest, so here it is done once.
ssl.create_default_context = cache(ssl.create_default_context)


def mailer() -> Any:
    """Kept and readdressed, which costs less than making one for each recipient."""
    if not hasattr(_of_thread, "mailer"):
        # Imported here, so that the publisher does not pay for it.
        from apprise import AppriseAsset, NotifyFormat
        from apprise.plugins.email import NotifyEmail

        _of_thread.mailer = NotifyEmail(  # type: ignore[no-untyped-call]
            host="127.0.0.1",
            smtp_host="127.0.0.1",
            port=_RELAY_PORT,
            secure_mode="insecure",
            from_addr=letter.SENDER,
            format=NotifyFormat.HTML,
            asset=AppriseAsset(async_mode=False, service_timeout=0),
        )
        _of_thread.mailer.request_rate_per_sec = 0
    return _of_thread.mailer


@app.task(name="mail")  # type: ignore[untyped-decorator]
def mail(member: letter.Row) -> None:
    mailer().targets = [(member["name"], member["email"])]
    if not mailer().send(letter.html_for(member), letter.SUBJECT.format_map(member)):
        raise RuntimeError("Apprise could not send")


def send_each(members: list[letter.Row]) -> None:
    with app.producer_or_acquire() as producer:
        for member in members:
            mail.apply_async([member], producer=producer)


if __name__ == "__main__":
    app.finalize()
    publish(send_each, list(letter.members(Path(sys.argv[1]))))
