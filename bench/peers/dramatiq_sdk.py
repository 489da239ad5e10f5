"""Plain Dramatiq with slack_sdk. Dramatiq always acknowledges late."""

from functools import cache
from typing import Any

import dramatiq
from dramatiq.brokers.rabbitmq import RabbitmqBroker

from bench.peers import BROKER_URL, ROOM, SLACK_URL, TOKEN, publish, texts

dramatiq.set_broker(RabbitmqBroker(url=BROKER_URL, confirm_delivery=True))


@cache
def client() -> Any:
    from slack_sdk import WebClient  # Imported here, so that the publisher does not pay for it.

    return WebClient(TOKEN, base_url=SLACK_URL, retry_handlers=[])


@dramatiq.actor
def notify(text: str) -> None:
    client().chat_postMessage(channel=ROOM, text=text)


def send_each(texts: list[str]) -> None:
    for text in texts:
        notify.send(text)


if __name__ == "__main__":
    publish(send_each, texts())
