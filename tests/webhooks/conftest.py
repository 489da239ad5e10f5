import pytest

from .support import Receiver


@pytest.fixture
def unopened():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def receiver(unopened):
    unopened.open()
    return unopened
