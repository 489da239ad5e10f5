"""A throw-away installation: a config, three stand-in providers and a worker process."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from actors.service import open_service
from handbell import tenants
from handbell.standins import SlackStandIn, SmtpStandIn, TwilioStandIn
from notices.errors import HandbellError
from storage.access import keys
from storage.engine import database

_PATIENCE_SECONDS = 60
_CONFIG = """
[delivery]  # Short waits, so that the story takes seconds.
retry_base_seconds = 0.4
call_timeout_seconds = 1.5
lease_seconds = 2.5
lookup_delay_seconds = 0.5
sweep_seconds = 0.25

[http]
listen = "127.0.0.1:{port}"
public_url = "http://127.0.0.1:{port}"
allowed_origins = ["{application}"]

[metrics]
listen = "127.0.0.1:0"

[channels.hq]
token_env = "DEMO_SLACK_TOKEN"
base_url = "{slack}"
rooms = {{ ops = "C0OPS", billing = "C0BILLING" }}
room_interval_seconds = 0

[channels.slack]
encryption_key_env = "DEMO_ENCRYPTION_KEY"
base_url = "{slack}"

[channels.text]
account_sid = "AC00000000000000000000000000000000"
auth_token_env = "DEMO_TWILIO_TOKEN"
from = "+12025550100"
base_url = "{twilio}"

[channels.email]
host = "127.0.0.1"
port = {relay_port}
security = "none"
from = "Acme <notify@example.com>"
hook_secret_env = "DEMO_MAIL_HOOK_SECRET"

[types.welcome]
channels = ["email"]
title = "Welcome, {{{{ name }}}}"
body = "Your account is ready."

[types.comment]
channels = ["email"]
body = "{{{{ text }}}}"

[types.comment.digest]
window_seconds = 1.5
title = "{{{{ count }}}} new comments"
body = "{{% for item in items %}}{{{{ item.text }}}} {{% endfor %}}"

[types.news]
channels = ["console"]
title = "{{{{ title }}}}"
body = "{{{{ text }}}}"
url = "{{{{ link }}}}"

[types.job_failed]
channels = ["hq"]
title = "{{{{ job }}}} failed"
body = "{{{{ error }}}}"

[types.your_job_failed]
channels = ["console", "email", "text", "slack"]
title = "Your {{{{ job }}}} failed"
body = "{{{{ error }}}}"
"""


class Stage:
    def __init__(
        self, folder: Path, slack: SlackStandIn, twilio: TwilioStandIn, relay: SmtpStandIn
    ) -> None:
        self.slack, self.twilio, self.relay = slack, twilio, relay
        anywhere = ("127.0.0.1", 0)
        with socket.create_server(anywhere) as one, socket.create_server(anywhere) as other:
            port, self.application_port = one.getsockname()[1], other.getsockname()[1]
        self.application_url = f"http://127.0.0.1:{self.application_port}"
        self.url = f"http://127.0.0.1:{port}"
        relay.reports.url, relay.reports.secret = f"{self.url}/hooks/email", secrets.token_hex(32)
        relay.reports.delay = 0.5  # So that the relay's answer is on record before its report.
        config = folder / "handbell.toml"
        config.write_text(
            _CONFIG.format(
                port=port,
                slack=slack.url,
                twilio=twilio.url,
                relay_port=relay.port,
                application=self.application_url,
            )
        )
        # The user's own HANDBELL_ variables must not lead the demo to a real database.
        self._environment = {
            **{name: value for name, value in os.environ.items() if "HANDBELL_" not in name},
            "HANDBELL_CONFIG": str(config),
            "DEMO_SLACK_TOKEN": "xoxb-demo",
            "DEMO_TWILIO_TOKEN": "stand-in-token",
            "DEMO_ENCRYPTION_KEY": secrets.token_hex(32),
            "DEMO_MAIL_HOOK_SECRET": relay.reports.secret,
        }
        self._log = folder / "worker.log"
        self._worker: subprocess.Popen[bytes] | None = None
        tenants.connect_slack(open_service(self._environment), "acme", {"token": "xoxb-acme"})
        _, self.key = keys.create(None)
        _, self.tenants_key = keys.create("acme")

    def start_worker(self) -> None:
        with self._log.open("w") as log:
            self._worker = worker = subprocess.Popen(
                [sys.executable, "-m", "handbell", "run"],
                cwd=self._log.parent,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

        def is_ready() -> bool:
            if worker.poll() is not None:
                raise HandbellError(f"the demo's worker stopped: {self._log.read_text().strip()}")
            with suppress(OSError):
                return bool(self.call("GET", "/readyz"))
            return False

        wait_until(is_ready, "its worker to start")

    def kill_worker(self) -> None:
        if self._worker:
            self._worker.kill()
            self._worker.wait()

    def call(self, method: str, path: str, body: Any = None) -> Any:
        """The HTTP API, as an application would use it."""
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        content = json.dumps(body).encode() if body else None
        request = urllib.request.Request(self.url + path, content, headers, method=method)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=_PATIENCE_SECONDS) as answer:
            return json.load(answer)


def wait_until(condition: Callable[[], object], what: str) -> None:
    ends = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > ends:
            raise HandbellError(f"the demo waited in vain for {what}")
        time.sleep(0.02)


@contextmanager
def open_stage() -> Iterator[Stage]:
    with (
        TemporaryDirectory() as folder,
        SlackStandIn() as slack,
        TwilioStandIn() as twilio,
        SmtpStandIn() as relay,
    ):
        stage = Stage(Path(folder), slack, twilio, relay)
        try:
            stage.start_worker()
            yield stage
        finally:
            stage.kill_worker()
            database.close_database()
