"""Saves what this checkout's Handbell stores, for later versions to be tested against.

Run `python -m tests.upgrade.record` on the commit that is released. See README.md.
"""

import json
import re
import sqlite3
import subprocess
import time
import tomllib
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pika

import handbell

from ..support.servers import start_postgres, start_rabbitmq
from ..support.site import Site
from .scenario import Scenario

ROOT = Path(__file__).parents[2]
SECRETS = ("HANDBELL_ENCRYPTION_KEY", "SLACK_BOT_TOKEN", "TWILIO_AUTH_TOKEN")


def main():
    assert Path(handbell.__file__).is_relative_to(ROOT), "run it in the checkout's top folder"
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    release = Path(__file__).parent / "releases" / version
    release.mkdir(parents=True)  # A set that exists is never made again.
    record(release / "sqlite")
    with start_postgres() as postgres, start_rabbitmq() as rabbitmq:
        record(release / "postgres", postgres, rabbitmq)


def record(target, postgres=None, rabbitmq=None):
    urls = (postgres.new_database(), rabbitmq.new_vhost()) if postgres else ()
    with TemporaryDirectory() as folder, Site(folder, *urls) as site:
        site.environment["PYTHONPATH"] = str(ROOT)
        scenario = Scenario(site, postgres)
        scenario.play()
        saved = {
            "recorded_at": int(time.time()),
            "environment": {name: site.environment[name] for name in SECRETS},
            "keys": scenario.keys,
            "requests": scenario.requests,
            "answers": {path: scenario.call("GET", path) for path in _paths(scenario)},
            "commands": {
                command: site.json(*command.split())
                for command in ("key list", "dead-letters", "status")
            },
            "slack": [{"token": p.token, "at": p.at, "body": p.request} for p in site.slack.posts],
            "twilio": [
                {"sid": text.sid, "body": text.body, "callback": _path(text.callback_url)}
                for text in site.twilio.messages
            ],
        }
        target.mkdir()
        (target / "seen.json").write_text(_an_entry_a_line(saved))
        (target / "handbell.toml").write_text(_config(site))
        dump = _dump_postgres(site.database_url) if postgres else _dump_sqlite(site.folder)
        (target / "database.sql").write_text(dump)
        if rabbitmq:
            (target / "broker.json").write_text(_an_entry_a_line(_broker(site, rabbitmq)))


def _paths(scenario):
    deliveries = scenario.call("GET", "/v1/deliveries?limit=500")["items"]
    return [
        *(f"/v1/requests/{request['id']}" for request in scenario.requests.values()),
        *(f"/v1/deliveries/{delivery['id']}" for delivery in reversed(deliveries)),
        "/v1/deliveries?status=failed",
        "/v1/deliveries?person=ben",
        "/v1/people/ana/inbox?tenant=acme",
        "/v1/people/ben/inbox?tenant=acme",
    ]


def _path(url):
    return urlsplit(url)._replace(scheme="", netloc="").geturl()


def _config(site):
    """With quick sweeps, the other waits at their defaults, and a $name for each port."""
    site.configure(delivery=None)
    site.configure(delivery={"sweep_seconds": 0.5})
    ports = {
        "slack_port": site.slack.port,
        "twilio_port": site.twilio.port,
        "http_port": site.http_port,
        "metrics_port": site.metrics_port,
    }
    config = (site.folder / "handbell.toml").read_text()
    for name, port in ports.items():
        config = config.replace(f"127.0.0.1:{port}", f"127.0.0.1:${name}")
    return config


def _dump_postgres(url):
    command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", url]
    lines = subprocess.check_output(command, text=True).splitlines()
    # Only psql knows the backslash commands, and only some servers know each timeout.
    return "".join(f"{line}\n" for line in lines if not re.match(r"$|--|\\|SET \w+timeout", line))


def _dump_sqlite(folder):
    with closing(sqlite3.connect(folder / ".handbell" / "handbell.db")) as database:
        dump = "".join(f"{statement}\n" for statement in database.iterdump())
    # The same numbers, without an exponent.
    return re.sub(r"\b\d\.\d+e\+\d\d\b", lambda number: repr(float(number[0])), dump)


def _broker(site, rabbitmq):
    def listing(what, *columns):
        vhost = urlsplit(site.broker_url).path[1:]
        return json.loads(rabbitmq.ctl(what, "-p", vhost, *columns, "--formatter", "json"))

    queues = {
        queue["name"]: {name: value for name, _, value in queue["arguments"]}
        for queue in listing("list_queues", "name", "arguments")
    }
    bindings = listing("list_bindings", "source_name", "destination_name", "routing_key")
    messages = []
    with pika.BlockingConnection(pika.URLParameters(site.broker_url)) as connection:
        channel = connection.channel()
        for queue in sorted(queues):
            while body := channel.basic_get(queue)[2]:
                messages.append({"queue": queue, "body": body.decode()})
    assert {"chat", "chat.XQ", "settle"} <= {message["queue"] for message in messages}
    bindings = [binding for binding in bindings if binding["source_name"]]
    return {"queues": queues, "bindings": bindings, "messages": messages}


def _an_entry_a_line(document):
    def text(value):
        return json.dumps(value, ensure_ascii=False)

    def section(value):
        if isinstance(value, dict):
            entries = [f"  {text(name)}: {text(entry)}" for name, entry in value.items()]
            return "{\n" + ",\n".join(entries) + "\n}"
        if isinstance(value, list):
            return "[\n" + ",\n".join(f"  {text(entry)}" for entry in value) + "\n]"
        return text(value)

    sections = [f"{text(name)}: {section(value)}" for name, value in document.items()]
    return "{\n" + ",\n".join(sections) + "\n}\n"


if __name__ == "__main__":
    main()
