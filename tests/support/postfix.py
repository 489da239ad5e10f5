"""A throw-away Postfix that delivers to folders, and has no means to send mail elsewhere.

Postfix insists on being root, so it runs under fakeroot, as an ordinary user.
"""

import os
import shutil
import signal
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .postgres import hand_over
from .runners import Process, not_installed, start_and_wait
from .waiting import free_port, wait_until

DOMAIN = "example.test"
SENDER = f"notify@{DOMAIN}"
USERS = ("notify", "ann", "bob")

_ROOTS = (Path("/opt/handbell-test-postfix"), Path("/"))  # See scripts/install-test-servers.
_MASTER = "usr/lib/postfix/sbin/master"
_QUEUES = "pid incoming active deferred bounce defer trace corrupt hold flush private public saved"

_MAIN = """\
compatibility_level = 3.6
queue_directory = {directory}/queue
data_directory = {directory}/data
daemon_directory = {root}/usr/lib/postfix/sbin
command_directory = {root}/usr/sbin
shlib_directory = {root}/usr/lib/postfix
meta_directory = {directory}
import_environment = MAIL_CONFIG TZ LANG=C LD_LIBRARY_PATH LD_PRELOAD FAKEROOTKEY
mail_owner = daemon
setgid_group = mail
maillog_file = {directory}/log
maillog_file_prefixes = {directory}
myhostname = relay.test
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks = 127.0.0.0/8
mydestination =
alias_maps =
default_transport = error:5.1.2 no outside delivery
relay_transport = error
local_transport = error
in_flow_delay = 0
smtpd_peername_lookup = no
smtpd_sender_restrictions = check_sender_access inline:{{banned@{domain}=REJECT}}
virtual_mailbox_domains = {domain}
virtual_mailbox_base = {directory}/mail
virtual_mailbox_maps = inline:{{{mailboxes}}}
virtual_alias_maps = inline:{{moved@{domain}=gone@{domain}}}
virtual_uid_maps = static:65534
virtual_gid_maps = static:65534
"""
_SERVICES = """\
127.0.0.1:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
error unix - - n - - error
retry unix - - n - - error
virtual unix - n n - - virtual
anvil unix - - n - 1 anvil
postlog unix-dgram n - n - 1 postlogd
"""


@dataclass(frozen=True)
class Postfix:
    """It refuses mail from `banned`. It accepts mail to `moved`, and then bounces it."""

    port: int
    directory: Path

    def table(self, sender: str = f"Acme <{SENDER}>") -> dict[str, str | int]:
        return {"host": "127.0.0.1", "port": self.port, "security": "none", "from": sender}

    def wait_for_mail(self, user: str, *holding: str) -> bytes:
        """As Postfix stored it: with its own headers first, and lines that end in LF."""

        def found() -> bytes | None:
            mails = (path.read_bytes() for path in self.directory.glob(f"mail/{user}/new/*"))
            fitting = (mail for mail in mails if all(text.encode() in mail for text in holding))
            return next(fitting, None)

        return wait_until(found, what=f"a mail to {user}")


@contextmanager
def start_postfix() -> Iterator[Postfix]:
    root = next((root for root in _ROOTS if (root / _MASTER).exists()), None)
    fakeroot = shutil.which("fakeroot")
    if not root or not fakeroot:
        raise not_installed("fakeroot" if root else "Postfix")
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="handbell-postfix-") as name:
        directory = Path(name)
        _configure(directory, root, port)
        folders = " ".join(["data", "mail", *(f"queue/{queue}" for queue in _QUEUES.split())])
        script = f"mkdir -p {folders} && chown daemon data && exec {root / _MASTER} -c {name}"
        process = Process(
            [fakeroot, "sh", "-c", script],
            directory,
            env={"PATH": os.defpath, "LD_LIBRARY_PATH": str(root / "usr/lib/postfix")},
            **hand_over(directory),
        )
        try:
            start_and_wait(process, lambda: _greets(port), "Postfix")
            yield Postfix(port, directory)
        finally:
            _stop(process)


def _configure(directory: Path, root: Path, port: int) -> None:
    mailboxes = ", ".join(f"{user}@{DOMAIN}={user}/" for user in USERS)
    main = _MAIN.format(directory=directory, root=root, domain=DOMAIN, mailboxes=mailboxes)
    for name, text in {"main.cf": main, "master.cf": _SERVICES.format(port=port)}.items():
        (directory / name).write_text(text)
        os.utime(directory / name, (0, 0))  # Postfix waits for a fresh file to settle.


def _greets(port: int) -> bool:
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=5) as probe:
            return probe.recv(3) == b"220"
    except OSError:
        return False


def _stop(process: Process) -> None:
    """By way of Postfix, so that fakeroot lives to stop its own daemon."""
    pid_file = process.directory / "queue/pid/master.pid"
    try:
        if process.running() and pid_file.exists():
            os.kill(int(pid_file.read_text()), signal.SIGTERM)
            wait_until(lambda: not process.running(), what="Postfix to stop")
    finally:
        process.kill()
