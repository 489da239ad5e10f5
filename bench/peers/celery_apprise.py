"""Celery with Apprise."""

from functools import cache
from typing import Any

from celery import Celery  # type: ignore[import-untyped]

from bench.peers import BROKER_URL, ROOM, SLACK_URL, TOKEN, publish, texts

app = Celery(broker=BROKER_URL)
app.conf.update(
    broker_transport_options={"confirm_publish": True},
    task_acks_late=True,
    task_ignore_result=True,
    worker_disable_rate_limits=True,
    worker_enable_remote_control=False,
)


@cache
def notifier() -> Any:
    # Imported here, so that the publisher does not pay for it.
    from apprise import Apprise, AppriseAsset
    from apprise.plugins.slack import NotifySlack

    # So set, a call is not handed to another thread. "+" marks an id, which needs no look-up.
    asset = AppriseAsset(async_mode=False, service_timeout=0)
    slack = NotifySlack(  # type: ignore[no-untyped-call]
        TOKEN, targets=[f"+{ROOM}"], include_image=False, include_footer=False, asset=asset
    )
    # With a bot token, every address is made from this. If that changes, nothing must be sent.
    if not getattr(slack, "api_url", "").endswith("/api/{}"):
        raise RuntimeError("this version of Apprise cannot be pointed at the stand-in")
    slack.api_url = SLACK_URL + "{}"
    slack.request_rate_per_sec = 0
    return Apprise(slack, asset=asset)


@app.task(name="notify")  # type: ignore[untyped-decorator]
def notify(text: str) -> None:
    if not notifier().notify(text):
        raise RuntimeError("Apprise could not post")


def send_each(texts: list[str]) -> None:
    with app.producer_or_acquire() as producer:
        for text in texts:
            notify.apply_async([text], producer=producer)


if __name__ == "__main__":
    app.finalize()
    publish(send_each, texts())
