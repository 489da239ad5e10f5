"""Someone who follows a page of the manual, typing its commands into three terminals.

Only the ports and the providers' addresses differ from what the page says.
"""

import os
import re
import signal
import subprocess
import tomllib
from contextlib import ExitStack, suppress
from pathlib import Path

import tomli_w

from ..support.waiting import free_port, wait_until

ROOT = Path(__file__).parents[2]


class Terminal:
    """One shell, which keeps its folder and its variables from one command to the next."""

    def __init__(self, name, home, environment):
        self._script, self._output, self._log = (
            home / f"{name}.{ending}" for ending in ("sh", "out", "log")
        )
        self._shell = subprocess.Popen(
            ["/bin/bash"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=home,
            env=environment,
            start_new_session=True,
        )

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.communicate()

    def run(self, commands, failures=0):
        """Returns what they printed. Exactly `failures` of them must fail."""
        self._script.write_text(f"trap 'failures=$((failures + 1))' ERR\n{commands}\ntrap - ERR\n")
        line = f"failures=0; . '{self._script}' >'{self._output}' 2>&1 </dev/null; echo $failures"
        print(line, file=self._shell.stdin, flush=True)
        failed, output = int(self._shell.stdout.readline()), self._output.read_text()
        assert failed == failures, commands + output
        return output

    def start(self, command, ready):
        self._log.write_text("")
        self.run(f"{command} >'{self._log}' 2>&1 &")
        wait_until(lambda: ready in self.screen(), what=f"{command} to start")

    def press_ctrl_c(self):
        self.run("kill -INT $!; wait $!")

    def screen(self):
        return self._log.read_text()


class Reader:
    """`providers` has the settings that lead each channel to its stand-in."""

    def __init__(self, home, prefix):
        self.home = home
        self.ports = {"8025": free_port(), "8026": free_port(), "8000": free_port()}
        self.providers = {"email": {"host": "127.0.0.1", "port": self.ports["8026"]}}
        self.commands, self.outputs = [], []
        self._environment = {
            "HOME": str(home),
            "PATH": f"{prefix}/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "PYTHONPYCACHEPREFIX": os.environ.get("PYTHONPYCACHEPREFIX", ""),
        }
        self._stack = ExitStack()
        (home / ".venv").symlink_to(prefix)

    def __enter__(self):
        self.first, self.second, self.third = map(self._terminal, ("first", "second", "third"))
        return self

    def __exit__(self, *error):
        self._stack.close()

    def open(self, page):
        text = self.on_our_ports((ROOT / page).read_text())
        blocks = re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
        assert {language for language, _ in blocks} <= {"sh", "text"}
        self.commands = [block for language, block in blocks if language == "sh"]
        self.outputs = [block for language, block in blocks if language == "text"]

    def on_our_ports(self, text):
        return re.sub(r"\b(8025|8000)\b", lambda port: str(self.ports[port[0]]), text)

    def open_mailbox(self):
        self.first.start(f"handbell mailbox --port {self.ports['8026']}", "The mailbox is open")

    def types(self, terminal=None, failures=0):
        """The page's next block of commands. Returns what it printed."""
        return (terminal or self.third).run(self.commands.pop(0), failures)

    def starts_handbell(self):
        """The page's next block, which ends in `handbell run`."""
        block = self.commands.pop(0)
        assert block.endswith("handbell run\n")
        output = self.second.run(block.removesuffix("handbell run\n"))
        self.point_config_at_stand_ins()
        self.second.start("handbell run", "serving HTTP")
        return output

    def point_config_at_stand_ins(self):
        path = Path(self.second.run("pwd").strip()) / "handbell.toml"
        config = tomllib.loads(path.read_text())
        config.setdefault("http", {})["listen"] = f"127.0.0.1:{self.ports['8025']}"
        config["metrics"] = {"listen": "127.0.0.1:0"}
        for channel, table in config.get("channels", {}).items():
            table.update(self.providers[channel])
        path.write_text(tomli_w.dumps(config))

    def sees(self, output):
        """The page's next block of output is part of this one."""
        assert re.search(self._next_output(), output), output

    def sees_in_the_mailbox(self):
        pattern = self._next_output()
        wait_until(lambda: re.search(pattern, self.first.screen()), what=f"the mail {pattern}")

    def mailed(self):
        """To whom each mail in the mailbox went."""
        return re.findall(r"^To: (.*)", self.first.screen(), re.MULTILINE)

    def _next_output(self):
        return ".*".join(map(re.escape, self.outputs.pop(0).strip().split("…")))

    def _terminal(self, name):
        terminal = Terminal(name, self.home, self._environment)
        self._stack.callback(terminal.close)
        return terminal
