"""slack_sdk in a loop, in two processes, with no queue at all."""

from multiprocessing import get_context

from slack_sdk import WebClient

from bench.peers import ROOM, SLACK_URL, TOKEN, texts


def post(share: list[str]) -> None:
    client = WebClient(TOKEN, base_url=SLACK_URL, retry_handlers=[])
    for text in share:
        client.chat_postMessage(channel=ROOM, text=text)


if __name__ == "__main__":
    every = texts()
    with get_context("fork").Pool(2) as pool:
        pool.map(post, [every[::2], every[1::2]])
