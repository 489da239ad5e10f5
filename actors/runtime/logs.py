"""Structured logs: JSON lines, or readable ones on a terminal. Ids and codes only."""

import json
import logging
import os
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from typing import Any

from notices.errors import HandbellError, SetupError
from notices.secret import variable

log = logging.getLogger(__name__)

_OURS = ("actors", "channels", "handbell", "notices", "reconcile", "storage")
_LEVELS = ("debug", "info", "warning", "error", "critical")
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "each", "color_message"}


def configure(environment: Mapping[str, str] = os.environ) -> None:
    level = (variable("HANDBELL_LOG_LEVEL", environment) or "info").lower()
    if level not in _LEVELS:
        raise SetupError(f"HANDBELL_LOG_LEVEL must be one of {', '.join(_LEVELS)}")
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(Formatter(as_json=not os.isatty(2)))
    # Libraries log SQL parameters and request bodies below the level of warnings.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("pika").setLevel(logging.CRITICAL + 1)
    for name in _OURS:
        logging.getLogger(name).setLevel(level.upper())
    logging.captureWarnings(True)
    threading.excepthook = _log_a_threads_death


def _log_a_threads_death(death: threading.ExceptHookArgs) -> None:
    """Python's own hook prints the exception's text."""
    log.error("a thread died", exc_info=death.exc_value)


class Formatter(logging.Formatter):
    """`extra` becomes fields. Its `each`, a list of fields, gives a line for every entry."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._line = json.JSONEncoder(default=str).encode if as_json else _readable

    def format(self, record: logging.LogRecord) -> str:
        second = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created))
        fields = {
            "at": f"{second}.{int(record.msecs):03}Z",
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "logger": record.name,
            "pid": record.process,
            **{name: value for name, value in vars(record).items() if name not in _STANDARD},
        }
        if record.exc_info and record.exc_info[1]:
            fields |= _described(record.exc_info[1])
        return "\n".join(self._line(fields | one) for one in getattr(record, "each", [{}]))


def _described(error: BaseException) -> dict[str, Any]:
    if isinstance(error, HandbellError):
        return {"error": str(error)}
    # Any other exception's text may quote a token, a row or a message.
    frames = traceback.extract_tb(error.__traceback__)
    where = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return {"error": type(error).__name__, "traceback": where}


def _readable(fields: dict[str, Any]) -> str:
    head = f"{fields['at'][11:19]} {fields['level']:<7} {fields['message']}"
    shown = fields.keys() - {"at", "level", "message", "logger", "pid"}
    rest = [f"{key}={value}" for key, value in fields.items() if key in shown and value is not None]
    # A tenant's name must not start a line of its own, or steer the terminal.
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in "  ".join([head, *rest]))
