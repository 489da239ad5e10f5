"""Declares the five stages as actors, and holds what they share within one process."""

from collections.abc import Callable, Iterable
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any

import dramatiq
from dramatiq.middleware import CurrentMessage

from actors.claim import claim
from actors.dispatch import dispatch
from actors.fairness import Fairness
from actors.gate import gate
from actors.runtime import messages
from actors.runtime.batcher import Batcher
from actors.runtime.slots import Slots
from actors.send import send
from actors.service import Service
from actors.settle import settle
from notices.channel import QUEUES

if TYPE_CHECKING:
    from actors.runtime.local_broker import LocalBroker
    from actors.runtime.rabbit_broker import RabbitBroker


class Pipeline:
    def __init__(self, service: Service, broker: "LocalBroker | RabbitBroker") -> None:
        self.settings = service.settings.delivery
        self.installed = service.installed
        self.broker = broker
        self.stopping = Event()
        self.progress = broker.progress
        self.slots = {queue: Slots(queue, self.settings.concurrency) for queue in QUEUES}
        self.fairness = {queue: Fairness(self.installed) for queue in QUEUES}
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
        self.acceptances = Batcher(self.settle)

    def wake_dispatch(self, queues: Iterable[str] = QUEUES) -> None:
        for queue in queues:
            self.wakers[queue].set()
