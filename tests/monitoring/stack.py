"""compose.yaml, read as Compose would read it with the .env that deploy/make-env writes."""

import os
import re
import shutil
import subprocess

import yaml

from .support import ROOT


def make_env(folder, name, volumes=()):
    """Runs a copy of the script, beside a `docker` that has only these volumes."""
    shutil.copytree(ROOT / "deploy", folder / "deploy", dirs_exist_ok=True)
    docker = folder / "docker"
    docker.write_text(f"#!/bin/sh\nprintf '%s\\n' {' '.join(volumes)}\n")
    docker.chmod(0o755)
    environment = {"PATH": f"{folder}:{os.environ['PATH']}"}
    command = [folder / "deploy" / "make-env", name]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


class Stack:
    def __init__(self, folder, name, **added):
        make_env(folder, name).check_returncode()
        self.env_file = folder / ".env"
        written = [line for line in self.env_file.read_text().splitlines() if line[0] != "#"]
        self.variables = dict(line.split("=", 1) for line in written) | added
        given = (ROOT / "compose.yaml").read_text()
        text = re.sub(r"\$\{(\w+)(?::([-?])(.*?))?\}", self._fill, given)
        self.compose = yaml.safe_load(text)
        self.services = self.compose["services"]
        self.ours = {name: one for name, one in self.services.items() if "build" in one}
        for service in self.services.values():
            if "env_file" in service:
                assert service["env_file"] == ".env"
                service["environment"] = self.variables | service["environment"]

    def mounted(self, service, path):
        """The file or folder of the repository that the service sees at that path."""
        for source, target, *_ in (one.split(":") for one in self.services[service]["volumes"]):
            if source.startswith(".") and (path + "/").startswith(target + "/"):
                return ROOT / (source + path.removeprefix(target))
        raise AssertionError(f"{service} has nothing mounted at {path}")

    def config(self, service):
        return self.mounted(service, self.services[service]["environment"]["HANDBELL_CONFIG"])

    def reaches(self, service, other):
        ours, theirs = (set(self.services[name]["networks"]) for name in (service, other))
        return bool(ours & theirs)

    def _fill(self, found):
        name, operator, fallback = found.groups()
        return self.variables.get(name) or fallback if operator == "-" else self.variables[name]
