"""Reads the environment and the config, and opens what they name. Every process starts here."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from channels.config import Settings, parse_settings
from channels.installed import InstalledChannels
from notices.errors import SetupError
from notices.secret import Secret, variable
from notices.settings import PluginSettings
from storage import restores
from storage.engine import database, schema
from storage.queue.dead_letters import DeadLetterBox, StoredDeadLetters
from storage.workspaces import StoredWorkspaces


@dataclass(frozen=True)
class Service:
    settings: Settings
    installed: InstalledChannels
    workspaces: StoredWorkspaces | None  # None without [channels.slack].
    broker_url: str | None = field(repr=False)
    environment: Mapping[str, str] = field(repr=False)

    def require_secrets(self) -> None:
        """For processes that call providers."""
        self.require_usable_proxy()
        for adapter in self.installed.native.values():
            adapter.credentials()
        if self.workspaces:
            self.workspaces.require_key()

    def require_usable_proxy(self) -> None:
        from channels.proxy import proxy_for

        for channel, table in self.settings.channels.given().items():
            if not hasattr(table, "base_url") and not isinstance(table, PluginSettings):
                continue  # It speaks no HTTP.
            # A plugin need not say where its provider is. Then it is taken to use the proxy.
            url = str(getattr(table, "base_url", "https://"))
            try:
                proxy_for(url, self.environment)
            except ValueError:
                raise SetupError(f"channels.{channel}.base_url is not a web address") from None

    def require_publishable(self) -> None:
        """Raises Unavailable, with the cause, unless the broker would take a message now."""
        if self.broker_url:
            from actors.runtime import topology

            topology.require_publishable(self.broker_url)

    def dead_letters(self) -> DeadLetterBox:
        if not self.broker_url:
            return StoredDeadLetters()
        from actors.runtime.rabbit_dead_letters import RabbitDeadLetters

        return RabbitDeadLetters(self.broker_url)


def config_path(environment: Mapping[str, str] = os.environ) -> Path:
    return Path(variable("HANDBELL_CONFIG", environment) or "handbell.toml")


def load_settings(environment: Mapping[str, str] = os.environ) -> Settings:
    path = config_path(environment)
    try:
        is_there = variable("HANDBELL_CONFIG", environment) or path.exists()
        return parse_settings(path.read_bytes() if is_there else b"", str(path))
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}; check HANDBELL_CONFIG") from None


def read_service(environment: Mapping[str, str] = os.environ) -> Service:
    """Checks the settings, and leaves storage as it is."""
    settings = load_settings(environment)
    broker_url = _server_url("HANDBELL_BROKER_URL", environment)
    if broker_url and not broker_url.startswith(("amqp://", "amqps://")):
        raise SetupError("HANDBELL_BROKER_URL must start amqp:// or amqps://, or be left unset")

    keys = settings.channels.encryption_keys(environment)
    workspaces = StoredWorkspaces(*keys) if keys else None
    installed = InstalledChannels(settings, environment, workspaces)
    return Service(settings, installed, workspaces, broker_url, environment)


def load_service(environment: Mapping[str, str] = os.environ) -> Service:
    """Checks the settings and points storage at the database, without connecting yet."""
    service = read_service(environment)
    folder = config_path(environment).absolute().parent
    embedded = f"sqlite:///{folder / '.handbell' / 'handbell.db'}"
    database.open_database(_server_url("HANDBELL_DATABASE_URL", environment) or embedded)
    return service


def open_service(environment: Mapping[str, str] = os.environ) -> Service:
    service = load_service(environment)
    schema.require_current()
    restores.noticed_at()  # So that what this process goes on to accept is not kept back.
    return service


def _server_url(name: str, environment: Mapping[str, str]) -> str | None:
    url = Secret(name, name, environment)
    if not url.is_set():
        return None
    if len(url.read().splitlines()) > 1:
        raise SetupError(f"{url.source} holds more than one line; it must hold only the URL")
    return url.read()
