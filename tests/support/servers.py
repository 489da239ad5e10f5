"""Real servers that last as long as a `with` block.

PostgreSQL and RabbitMQ run in containers where a Docker engine answers, and otherwise from
installed binaries. Either way they listen on loopback and keep their address over a restart.
"""

from .pgbouncer import start_pgbouncer
from .postfix import Postfix, start_postfix
from .postgres import Postgres, start_postgres
from .prometheus import Prometheus, start_prometheus
from .rabbitmq import RabbitMQ, start_rabbitmq

__all__ = [
    "Postfix",
    "Postgres",
    "Prometheus",
    "RabbitMQ",
    "start_pgbouncer",
    "start_postfix",
    "start_postgres",
    "start_prometheus",
    "start_rabbitmq",
]
