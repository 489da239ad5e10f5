"""Handbell leans on some private parts of its libraries. An upgrade that moves one fails here."""

import inspect

import peewee
import pika
import pytest

from actors.runtime.local_broker import _Consumer
from actors.runtime.rabbit_connection import RabbitConnection
from storage.engine.postgres import Postgres


@pytest.mark.parametrize(
    ("ours", "name", "called_by"),
    [
        (Postgres, "_connect", peewee.Database.connect),
        (Postgres, "_close", peewee.Database.close),
        (RabbitConnection, "_flush_output", pika.BlockingConnection.process_data_events),
    ],
)
def test_an_overridden_private_method_is_still_there_and_still_called(ours, name, called_by):
    theirs = getattr(ours.__base__, name)
    assert len(parameters(theirs)) == len(parameters(vars(ours)[name]))
    assert f"self.{name}(" in inspect.getsource(called_by)


def test_the_other_private_parts_are_still_there():
    assert "with self._lock" in inspect.getsource(peewee.Database.connect)
    assert parameters(pika.SelectConnection._terminate_stream) == ["self", "error"]
    assert parameters(_Consumer) == ["queue", "dead_letters", "prefetch", "timeout"]


def parameters(function):
    return list(inspect.signature(function).parameters)
