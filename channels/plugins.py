"""Finds and starts an adapter that another package provides."""

import re
from collections.abc import Collection, Mapping
from importlib.metadata import entry_points

from channels.adapter import Adapter
from channels.untrusted_adapter import UntrustedAdapter
from notices.errors import SetupError
from notices.flow import Pace
from notices.secret import Secret
from notices.settings import PluginSettings
from notices.validation import quoted, suggestion

ENTRY_POINTS = "handbell.adapters"


def load(
    where: str,
    table: PluginSettings,
    environment: Mapping[str, str],
    our_keys: Collection[str] = (),
) -> Adapter:
    """Keys but for ours become keyword arguments. `token_env` becomes `token`, a `Secret`."""
    installed = entry_points(group=ENTRY_POINTS)
    if table.adapter not in installed.names:
        remedy = suggestion(table.adapter, installed.names) or "; install it"
        raise SetupError(f"{where}.adapter: no package provides {quoted(table.adapter)}{remedy}")

    options = dict(table.model_extra or {})
    for key in options.keys() & set(our_keys):
        _secret(f"{where}.{key}", options.pop(key), environment)  # To refuse a bad name.
    secrets = {
        key.removesuffix("_env"): _secret(f"{where}.{key}", options.pop(key), environment)
        for key in list(options)
        if key.endswith("_env")
    }
    try:
        adapter = installed[table.adapter].load()(**options, **secrets)
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise SetupError(f"{where}: the adapter cannot start: {cause}") from None
    if not isinstance(adapter, Adapter) or not isinstance(adapter.pace, Pace):
        raise SetupError(f"{where}.adapter: {quoted(table.adapter)} gave no Adapter with a Pace")
    return UntrustedAdapter(adapter, list(secrets.values()))


def _secret(setting: str, variable: object, environment: Mapping[str, str]) -> Secret:
    if not isinstance(variable, str) or not re.fullmatch(r"[A-Za-z_]\w*", variable):
        raise SetupError(f"{setting}: must be the name of an environment variable, not the secret")
    return Secret(setting, variable, environment)
