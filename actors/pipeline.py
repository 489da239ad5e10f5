"""Declares the five stages as actors, and gives each what it uses."""

from collections.abc import Callable
from threading import Event
from typing import TYPE_CHECKING, Any

import dramatiq
from dramatiq.middleware import CurrentMessage

from actors.claim import ClaimStage
from actors.contents import Linking
from actors.dispatch import DispatchStage
from actors.fairness import Fairness
from actors.gate import GateStage
from actors.go_ahead import GoAheads
from actors.runtime import messages
from actors.runtime.batcher import Batcher
from actors.runtime.slots import Slots
from actors.runtime.wakers import Wakers
from actors.send import SendStage
from actors.service import Service
from actors.settle import SettleStage
from notices.channel import BROKER_QUEUES, QUEUES

if TYPE_CHECKING:
    from actors.runtime.local_broker import LocalBroker
    from actors.runtime.rabbit_broker import RabbitBroker

_SETTLE_LINGER_SECONDS = 0.03


class Pipeline:
    def __init__(self, service: Service, broker: "LocalBroker | RabbitBroker") -> None:
        settings = self.settings = service.settings.delivery
        installed = self.installed = service.installed
        progress = self.progress = broker.progress
        stopping = self.stopping = Event()
        wakers = self.wakers = Wakers()
        slots = self.slots = {queue: Slots(queue, settings.concurrency) for queue in QUEUES}
        self.broker = broker

        # No retries and no time limit: the database keeps attempts and the transport deadlines.
        broker.add_middleware(CurrentMessage())
        for queue in messages.ALL_QUEUES:
            broker.declare_queue(queue)

        def actor(
            name: str, stage: Callable[..., Any], queue: str = BROKER_QUEUES[0]
        ) -> Callable[..., Any]:
            return dramatiq.actor(actor_name=name, queue_name=queue, broker=broker)(stage)

        # From last to first, as each calls the next. Only gate and settle take messages: a broker
        # may deliver twice, so a queue between claim and send would hand out one lease twice.
        settle = SettleStage(
            settings=settings, broker=broker, progress=progress, wakers=wakers, stopping=stopping
        )
        self.settle = actor("settle", settle, messages.SETTLE_QUEUE)
        self.acceptances = Batcher("settle", self.settle, _SETTLE_LINGER_SECONDS)
        self.go_aheads = GoAheads()
        send = SendStage(
            linking=Linking(service.settings.http.public_url, service.settings.people.locale),
            progress=progress,
            ask_go_ahead=self.go_aheads.ask,
            settle_now=self.settle,
            settle_soon=self.acceptances.add,
        )
        self.send = actor("send", send)
        claim = ClaimStage(
            settings=settings,
            people=service.settings.people,
            installed=installed,
            slots=slots,
            progress=progress,
            wakers=wakers,
            send=self.send,
        )
        self.claim = actor("claim", claim)
        gate = GateStage(
            installed=installed,
            progress=progress,
            wakers=wakers,
            stopping=stopping,
            claim=self.claim,
        )
        self.gate = actor("gate", gate)
        dispatch = DispatchStage(
            wave_size=settings.concurrency,
            broker=broker,
            fairness={queue: Fairness(installed) for queue in QUEUES},
            slots=slots,
            gate=self.gate,
        )
        self.dispatch = actor("dispatch", dispatch)
