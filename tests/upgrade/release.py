"""Puts what a release stored into an installation, as if that release had stopped just now."""

import json
import re
import sqlite3
import time
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from string import Template

import httpx
import pika
import psycopg2

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
DOWNTIME_SECONDS = 600  # Leases have ended, and so has a short back-off.

TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z")
_EPOCH_SECONDS = re.compile(r"(?<![\w.])\d{10}\b")
_MICROSECONDS_IN_AN_ID = re.compile(r"(?<=\b[a-z]{3}_)[0-9a-f]{14}(?=[0-9a-f]{10}\b)")


class Release:
    """Every stored time moves by the same number of seconds, so the set never grows old."""

    def __init__(self, folder, more_sql=""):
        self._folder, self._more_sql = folder, more_sql
        text = (folder / "seen.json").read_text()
        original = json.loads(text)
        self._shift = int(time.time()) - DOWNTIME_SECONDS - original["recorded_at"]
        self.seen = json.loads(self._shifted(text))
        # A repeat must name the times that the first call did, which its fingerprint holds.
        self.bodies = {key: request["body"] for key, request in original["requests"].items()}

    def install(self, site):
        """The site's commands and processes use it from here on. Nothing is migrated."""
        home = site.folder / "released"
        home.mkdir()
        config = Template((self._folder / "handbell.toml").read_text()).substitute(
            slack_port=site.slack.port,
            twilio_port=site.twilio.port,
            http_port=site.http_port,
            metrics_port=site.metrics_port,
        )
        (home / "handbell.toml").write_text(config)
        site.environment |= self.seen["environment"]
        site.environment["HANDBELL_CONFIG"] = str(home / "handbell.toml")
        self._repeat_posts(site.slack)
        return home

    def load_sqlite(self, home):
        (home / ".handbell").mkdir()
        with closing(sqlite3.connect(home / ".handbell" / "handbell.db")) as database:
            database.executescript(self._dump())
            database.execute("PRAGMA journal_mode = wal")

    def load_postgres(self, url):
        with closing(psycopg2.connect(url)) as database, database, database.cursor() as cursor:
            cursor.execute(self._dump())

    def load_broker(self, url):
        broker = json.loads((self._folder / "broker.json").read_text())
        with pika.BlockingConnection(pika.URLParameters(url)) as connection:
            channel = connection.channel()
            channel.confirm_delivery()
            for queue, arguments in broker["queues"].items():
                channel.queue_declare(queue, durable=True, arguments=arguments)
            for binding in broker["bindings"]:
                exchange = binding["source_name"]
                channel.exchange_declare(exchange, "direct", durable=True)
                channel.queue_bind(binding["destination_name"], exchange, binding["routing_key"])
            for message in broker["messages"]:
                channel.basic_publish("", message["queue"], self._shifted(message["body"]).encode())

    def _repeat_posts(self, slack):
        """Gives the stand-in the history that Slack had."""
        with httpx.Client(base_url=slack.url, trust_env=False) as client:
            for post in self.seen["slack"]:
                slack.clock_skew = post["at"] - time.time()
                headers = {"Authorization": f"Bearer {post['token']}"}
                client.post("chat.postMessage", json=post["body"], headers=headers)
        slack.clock_skew = 0

    def _dump(self):
        return self._shifted((self._folder / "database.sql").read_text()) + self._more_sql

    def _shifted(self, text):
        def timestamp(match):
            moment = datetime.fromisoformat(match[0]) + timedelta(seconds=self._shift)
            return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")

        def microseconds(match):
            return f"{int(match[0], 16) + self._shift * 1_000_000:014x}"

        text = TIMESTAMP.sub(timestamp, text)
        text = _EPOCH_SECONDS.sub(lambda match: str(int(match[0]) + self._shift), text)
        return _MICROSECONDS_IN_AN_ID.sub(microseconds, text)
