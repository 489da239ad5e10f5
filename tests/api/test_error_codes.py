"""Each error has a code, and names the field at fault."""

import re
from pathlib import Path

from notices.errors import Code

from ..support.site import request
from .support import ANA, fault

LATER, SOONER = "2099-01-02T00:00:00Z", "2099-01-01T00:00:00Z"


def test_a_refused_request_says_what_to_mend(api):
    api.acme.submit("first", key="used")
    api.acme.submit(batch="ended")
    api.acme.post("/v1/batches/ended/withdraw").raise_for_status()
    own_words = [{"room": "ops", "data": {"text": "hi"}}, {"room": "ops2", "data": {"other": 1}}]
    twice = [ANA | {"locale": "fr"}, ANA | {"locale": "de"}]
    cases = [
        (request("second", key="used"), 409, "key_conflict", "key"),
        (request(batch="ended"), 409, "batch_withdrawn", "batch"),
        (request(type="alret"), 422, "unknown_type", "type"),
        (request(data={}), 422, "missing_variable", "data"),
        (request(data={}, type="personal", to=own_words), 422, "missing_variable", "to[1]"),
        (request(tenant="globex"), 403, "forbidden", "tenant"),
        (request(to=[]), 422, "invalid", "to"),
        (request(to=[{"person": 7}]), 422, "invalid", "to[0].person"),
        (request(to=[ANA | {"fone": "1"}]), 422, "invalid", "to[0].fone"),
        (request(to=twice), 422, "invalid", "to[1].locale"),
        (request(locale="fr"), 422, "invalid", "locale"),
        (request(send_at=LATER, expires_at=SOONER), 422, "invalid", "expires_at"),
        (request(data={"a: b": "\0"}), 422, "invalid", "data.a: b"),
        (request(" "), 422, "invalid", "data"),
        (request("x" * 1024**2), 413, "too_large", None),
        ([], 422, "invalid", None),
    ]
    found = [fault(api.acme.post("/v1/requests", json=body)) for body, *_ in cases]
    assert found == [case[1:] for case in cases]


def test_other_routes_and_the_hooks_give_codes_too(api):
    acme, nobody = api.acme, api.nobody
    [delivery] = acme.submit()["notices"][0]["deliveries"]
    empty_key = {"Idempotency-Key": '""'}
    cases = [
        (nobody.get("/v1/events"), 401, "unauthenticated", None),
        (nobody.post("/hooks/email"), 401, "unauthenticated", None),
        (nobody.post("/hooks/twilio"), 403, "forbidden", None),
        (acme.get("/v1/nothing"), 404, "no_such_route", None),
        (acme.put("/v1/events"), 405, "no_such_route", None),
        (acme.get("/v1/requests/req_0"), 404, "not_found", None),
        (acme.get("/v1/events?after=00000000-1"), 410, "cursor_expired", "after"),
        (acme.get("/v1/events?limit=0"), 422, "invalid", "limit"),
        (acme.get("/v1/events?limt=1"), 422, "invalid", "limt"),
        (acme.post("/v1/requests", json={}, headers=empty_key), 422, "invalid", "Idempotency-Key"),
        (acme.put("/v1/people/ana", json={"timezone": "Mars"}), 422, "invalid", "timezone"),
        (acme.put("/v1/people/ana", json={"phone": "soon"}), 422, "invalid", "phone"),
        (acme.put("/v1/connections/slack", json={}), 422, "invalid", "token"),
        (api.operator.get("/v1/usage"), 422, "invalid", "tenant"),
        (api.operator.post(f"/v1/deliveries/{delivery['id']}/retry"), 409, "conflict", None),
    ]
    assert [fault(answer) for answer, *_ in cases] == [case[1:] for case in cases]


def test_the_manual_lists_every_code():
    manual = (Path(__file__).parents[2] / "docs/http-api.md").read_text()
    errors = manual.partition("## Errors")[2].partition("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)` \|", errors, re.MULTILINE)) == set(Code)
