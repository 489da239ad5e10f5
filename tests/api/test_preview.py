"""`POST /v1/preview` tells what a request would say, and stores nothing."""

import jsonschema
import pytest

from handbell.preview import MAX_WORDS_BYTES

from ..intake.support import NOTHING, stored
from ..support.site import request
from .support import ANA, problem

ANA_IN_FULL = ANA | {"email": "ana@example.test"}


def preview(api, text="hello", to=(ANA_IN_FULL,), **fields):
    response = api.acme.post("/v1/preview", json=request(text, type="personal", to=to, **fields))
    assert response.status_code == 200, response.text
    return response.json()


def words(notice):
    return {delivery["channel"]: delivery for delivery in notice["deliveries"]}


def test_it_stores_nothing_and_says_what_the_request_then_does(api):
    api.acme.connect("xoxb-acme")
    [tried] = preview(api, "R&D", key="k")["notices"]
    assert stored(api.site) == NOTHING
    [notice] = api.acme.submit("R&D", type="personal", to=[ANA_IN_FULL], key="k")["notices"]
    assert (tried["recipient"], tried["channels"]) == (notice["recipient"], notice["channels"])
    for shown, delivery in zip(tried["deliveries"], notice["deliveries"], strict=True):
        said = api.site.words(delivery["id"])
        assert (shown["channel"], shown["segments"]) == (delivery["channel"], delivery["segments"])
        assert (shown["title"], shown["body"], shown["url"]) == (said.title, said.body, said.url)
    assert words(tried)["email"]["subject"] == "Hello"
    assert "R&amp;D" in words(tried)["email"]["html"]
    assert ANA["phone"] not in str(tried) and ANA_IN_FULL["email"] not in str(tried)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("hi", (1, None, False)), ("ŷ" * 65, (2, "ŷ", False)), ("a" * 2000, (11, None, True))],
    ids=["short", "ucs2", "long"],
)
def test_a_text_tells_its_segments_and_whether_it_was_cut(api, text, expected):
    sms = words(preview(api, text)["notices"][0])["text"]
    assert (sms["segments"], sms["ucs2_character"], sms["shortened"]) == expected


def test_it_refuses_what_a_request_is_refused_for(api):
    faults = [(422, request(type="alret")), (422, request(data={})), (413, request("a" * 2**20))]
    for status, body in faults:
        tried, sent = (api.acme.post(path, json=body) for path in ("/v1/preview", "/v1/requests"))
        assert problem(tried, status) == problem(sent, status)


def test_a_large_mail_to_many_gives_everyones_routing_but_only_the_first_words(api):
    to = [{"person": f"p{n}", "email": f"p{n}@example.test"} for n in range(1000)]
    answer = preview(api, "word " * 100_000, to)
    assert len(str(answer)) < MAX_WORDS_BYTES * 1.5
    first, last = answer["notices"][0], answer["notices"][999]
    assert not first["words_left_out"] and len(words(first)["email"]["text"]) > 499_000
    assert (last["words_left_out"], last["deliveries"]) == (True, [])
    assert last["channels"] == first["channels"]


def test_the_document_describes_exactly_what_is_answered(api):
    answer = preview(api, "ŷ", [ANA_IN_FULL, {"room": "ops"}])
    components = api.nobody.read("/openapi.json")["components"]
    schema = {"$ref": "#/components/schemas/Preview", "components": components}
    jsonschema.validate(answer, schema)
    schemas, notice = components["schemas"], answer["notices"][0]
    assert set(schemas["Preview"]["required"]) == set(answer)
    assert set(schemas["PreviewNotice"]["required"]) == set(notice)
    assert set(schemas["PreviewDelivery"]["required"]) == set(words(notice)["console"])
    assert set(schemas["PreviewDelivery"]["properties"]) == set().union(*notice["deliveries"])
