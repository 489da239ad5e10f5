import pytest
from sms_gateway import GatewayAdapter

from channels.conformance import CHECKS, Reply, Subject
from notices.request import Recipient

GATEWAY = Subject(
    build=GatewayAdapter,
    recipient=Recipient("person", "u17", phone="+12025550143"),
    success=Reply(201, {"id": "m-1"}),
    reference="m-1",
)


@pytest.mark.parametrize("check", CHECKS)
def test_the_adapter_keeps_the_contract(check):
    check(GATEWAY)
