"""Declares the five stages as actors, and holds what they share within one process."""

from collections.abc import Callable, Iterable
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any

import dramatiq
from dramatiq.middleware import CurrentMessage

from actors import messages
from actors.claim import claim
from actors.collector import Collector
from actors.dispatch import dispatch
from actors.gate import gate
from actors.rotation import Rotation
from actors.send import send
from actors.service import Service
from actors.settle import settle
from actors.slots import Slots
from notices.channel import QUEUES

if TYPE_CHECKING:
    from actors.local_broker import LocalBroker
    from actors.rabbit_broker import RabbitBroker


class Pipeline:
    def __init__(self, service: Service, broker: "LocalBroker | RabbitBroker") -> None:
        self.settings = service.settings.delivery
        self.installed = service.installed
        self.broker = broker
        self.stopping = Event()
        self.progress = broker.progress
        self.slots = {queue: Slots(queue, self.settings.concurrency) for queue in QUEUES}
        self.rotations = {queue: Rotation(self.installed) for queue in QUEUES}
        self.wakers = {queue: Event() for queue in QUEUES}

        # No retries and no time limit: the database keeps attempts and the transport deadlines.
        broker.add_middleware(CurrentMessage())
        for queue in messages.ALL_QUEUES:
            broker.declare_queue(queue)

        def actor(stage: Callable[..., Any], queue: str = QUEUES[0]) -> Callable[..., Any]:
            declare = dramatiq.actor(actor_name=stage.__name__, queue_name=queue, broker=broker)
            return declare(partial(stage, self))

        # Only gate and settle take messages. The rest are called directly: a broker may deliver
        # twice, so a queue between claim and send would hand out one lease twice.
        self.dispatch = actor(dispatch)
        self.gate = actor(gate)
        self.claim = actor(claim)
        self.send = actor(send)
        self.settle = actor(settle, messages.SETTLE_QUEUE)
        self.acceptances = Collector(self.settle)

    def wake_dispatch(self, queues: Iterable[str] = QUEUES) -> None:
        for queue in queues:
            self.wakers[queue].set()
