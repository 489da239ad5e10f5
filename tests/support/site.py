"""One installation of Handbell, with stand-in providers, for a test to use as a user would."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import tomli_w

from actors.service import load_service, read_service
from actors.worker import running
from handbell import intake, views
from handbell.explaining.deliveries import delivery_in_full
from handbell.explaining.reasons import Reader
from handbell.standins import SlackStandIn, TwilioStandIn
from notices.request import parse_request
from reconcile import sweep
from reconcile.digests import Closer
from reconcile.duty import Sweep
from storage import words
from storage.engine import database, schema
from storage.reads import history

from .clock import Clock
from .commands import run_handbell
from .waiting import free_port, wait_until

BIN = Path(sys.executable).parent
HQ_TOKEN = "xoxb-hq"
# A command that changes one of these needs an interpreter of its own.
READ_AT_START = ("PYTHONPATH", "PYTHONIOENCODING", "PYTHONUTF8", "LANG", "LC_ALL", "TZ", "COLUMNS")


class Site:
    """Waits are short and paces off, unless `configure` says otherwise.

    Storage is opened once for a process, so only the latest site can be used in this one.
    """

    def __init__(self, folder, database_url=None, broker_url=None):
        self.folder = Path(folder)
        self.database_url, self.broker_url = database_url, broker_url
        self.slack, self.twilio = SlackStandIn(), TwilioStandIn()
        self.http_port, self.metrics_port = free_port(), free_port()
        self.http_url = f"http://127.0.0.1:{self.http_port}"
        self.metrics_url = f"http://127.0.0.1:{self.metrics_port}/metrics"
        self.environment = {
            **{name: value for name, value in os.environ.items() if "HANDBELL" not in name},
            "HANDBELL_CONFIG": str(self.folder / "handbell.toml"),
            "HANDBELL_DATABASE_URL": database_url or "",
            "HANDBELL_BROKER_URL": broker_url or "",
            "HANDBELL_ENCRYPTION_KEY": "a long random string, for tests",
            "SLACK_BOT_TOKEN": HQ_TOKEN,
            "TWILIO_AUTH_TOKEN": "stand-in-token",
            "dramatiq_restart_delay": "300",
        }
        self.clock = Clock(self)
        self._stack = ExitStack()
        self._logs = []

    def __enter__(self):
        self._stack.enter_context(self.slack)
        self._stack.enter_context(self.twilio)
        self._stack.callback(database.close_database)
        slack = {"base_url": self.slack.url, "room_interval_seconds": 0, "posts_per_minute": 0}
        rooms = {"ops": "C0OPS", "dev": "C0DEV"}
        self.config = {}
        self.configure(
            delivery={
                "retry_base_seconds": 0.05,
                "retry_cap_seconds": 0.2,
                "call_timeout_seconds": 5,
                "lease_seconds": 20,
                "lookup_delay_seconds": 0.2,
                "sweep_seconds": 0.2,
            },
            http={"listen": f"127.0.0.1:{self.http_port}"},
            metrics={"listen": f"127.0.0.1:{self.metrics_port}"},
            channels={
                "hq": {**slack, "token_env": "SLACK_BOT_TOKEN", "rooms": rooms},
                "slack": {**slack, "encryption_key_env": "HANDBELL_ENCRYPTION_KEY"},
                "text": {
                    "base_url": self.twilio.url,
                    "account_sid": "AC" + "0" * 32,
                    "auth_token_env": "TWILIO_AUTH_TOKEN",
                    "from": "+12025550100",
                },
            },
            types={
                "alert": {"channels": ["hq"], "body": "{{ text }}"},
                "sms": {"channels": ["text"], "body": "{{ text }}"},
                "chat": {"channels": ["slack"], "body": "{{ text }}"},
                "personal": {
                    "channels": ["console", "email", "text", "slack"],
                    "title": "Hello",
                    "body": "{{ text }}",
                },
            },
        )
        load_service(self.environment)
        self.clock.attach()
        schema.migrate()
        return self

    def __exit__(self, *error):
        self._stack.close()

    def configure(self, **tables):
        """Merges the tables into handbell.toml. None removes a key.

        The database stays open as it is, since a worker or a server may be using it.
        """
        _merge(self.config, tables)
        (self.folder / "handbell.toml").write_text(tomli_w.dumps(self.config))
        self.service = read_service(self.environment)

    # In this process

    def submit(self, text="hello", **fields):
        """One request, by default an alert to the room ops. Returns its result."""
        return views.request_view(intake.submit(self.service, _parsed(text, fields)).stored)

    def queue(self, text="hello", **fields):
        """As `submit`, but returns the id of its only delivery."""
        [notice] = self.submit(text, **fields)["notices"]
        [delivery] = notice["deliveries"]
        return delivery["id"]

    def queue_many(self, texts, **fields):
        receipts = intake.submit_many(self.service, [_parsed(text, fields) for text in texts])
        return [receipt.stored.notices[0][1][0].id for receipt in receipts]

    def submit_many(self, each_ones_fields):
        """In one transaction."""
        return intake.submit_many(self.service, [_parsed("hello", one) for one in each_ones_fields])

    def worker(self, serves_metrics=False):
        """A context manager that runs a worker in this process and gives its pipeline."""
        return running(self.service, serves_metrics, stop_check_ms=25)

    def sweep(self):
        settings, installed = self.service.settings.delivery, self.service.installed
        types = self.service.settings.types
        return sweep.run_once(Sweep(settings, installed, self.service.dead_letters(), types))

    def close_windows(self):
        """As a worker does each second. Returns how many closed."""
        return Closer(self.service.settings, self.service.installed).close_due(lambda: True)

    def delivery(self, id):
        return history.entry(id).delivery

    def words(self, delivery_id):
        id = self.delivery(delivery_id).words_id
        return words.read([id], with_parts=True)[id]

    def notice_status(self, delivery_id):
        return history.entry(delivery_id).notice.status

    def explanation(self, id, reader=Reader.SHELL):
        return delivery_in_full(self.service, history.entry(id), reader)["explanation"]

    def events(self, id):
        return [event.kind for event in history.events(id)]

    def wait_for(self, id, status, timeout=30):
        wait_until(lambda: self.delivery(id).status == status, timeout, f"{id} to be {status}")
        return self.delivery(id)

    def wait_until_settled(self, timeout=60):
        sql = "SELECT 1 FROM deliveries WHERE status IN ('queued', 'sending', 'ambiguous') LIMIT 1"
        wait_until(lambda: not database.rows(sql), timeout, "every delivery to be settled")

    def sql(self, statement, *values):
        """For setting up a state, and for looking underneath. To let time pass, use `clock`."""
        with database.transaction():
            cursor = database.execute((statement, values))
            return cursor.fetchall() if cursor.description else cursor.rowcount

    def texts(self):
        """What Slack has stored."""
        return [post.text for post in self.slack.posts]

    # In other processes

    def cli(self, *arguments, stdin="", exit=0, **environment):
        """Runs `handbell` to its end. `exit=None` accepts any exit status."""
        arguments, environment = list(map(str, arguments)), self.environment | environment
        if all(environment.get(name) == os.environ.get(name) for name in READ_AT_START):
            done = run_handbell(arguments, stdin, self.folder, environment, timeout=120)
        else:
            done = subprocess.run(
                [BIN / "handbell", *arguments],
                input=stdin,
                capture_output=True,
                text=True,
                cwd=self.folder,
                env=environment,
                timeout=120,
            )
        assert exit in (None, done.returncode), done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        lines = self.cli(*arguments, "--json", **options).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def spawn(self, *command, ready="worker ready", times=1, **environment):
        """Starts `handbell run`, `dramatiq actors -p 1` or the like, and waits for its log line.

        The process leads its own group, has its output in `.log`, and is killed with the site.
        """
        log = self.folder / f"process-{len(self._logs)}.log"
        self._logs.append(log)
        with log.open("w") as output:
            process = subprocess.Popen(
                [BIN / command[0], *map(str, command[1:])],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                env=self.environment | environment,
                start_new_session=True,
            )
        process.log = log
        self._stack.callback(self.kill, process)
        if ready:
            wait_until(
                lambda: process.poll() is not None or log.read_text().count(ready) >= times,
                what=f"{command} to log {ready!r}",
            )
            assert process.poll() is None, log.read_text()
        return process

    def spawn_worker(self, **environment):
        """One worker process, started as this back end's users would."""
        command = ("dramatiq", "actors", "-p", 1) if self.broker_url else ("handbell", "run")
        return self.spawn(*command, **environment)

    def kill(self, process):
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def logs(self):
        return "".join(log.read_text() for log in self._logs)


def request(text="hello", **fields):
    return {"type": "alert", "to": [{"room": "ops"}], "data": {"text": text}, **fields}


def _parsed(text, fields):
    return parse_request(json.dumps(request(text, **fields)).encode())


def _merge(into, given):
    for name, value in given.items():
        if value is None:
            into.pop(name, None)
        elif isinstance(value, dict):
            _merge(into.setdefault(name, {}), value)
        else:
            into[name] = value
