"""`Prefer: return=minimal`."""

from ..support.site import request
from .support import problem

MINIMAL = {"Prefer": "return=minimal"}


def test_a_minimal_answer_leaves_out_only_the_notices(api):
    first, repeat = (
        api.acme.post("/v1/requests", json=request(key="k"), headers=MINIMAL) for _ in range(2)
    )
    whole = api.acme.read(f"/v1/requests/{first.json()['id']}")
    assert len(whole.pop("notices")) == 1
    assert (first.status_code, repeat.status_code) == (202, 200)
    assert first.json() == repeat.json() == whole
    assert first.headers["preference-applied"] == repeat.headers["preference-applied"]
    assert first.headers["preference-applied"] == "return=minimal"

    document = api.nobody.read("/openapi.json")
    operation = document["paths"]["/v1/requests"]["post"]
    assert set(document["components"]["schemas"]["MinimalResult"]["required"]) == set(whole)
    assert "Prefer" in [one["name"] for one in operation["parameters"]]
    for status in ("200", "202"):
        assert "Preference-Applied" in operation["responses"][status]["headers"]


def test_the_header_is_read_as_its_rfc_says(api):
    for lines, is_minimal in [
        ([], False),
        (["return=representation"], False),
        (["return=representation, return=minimal"], False),
        (['note="a, return=minimal, b"'], False),
        (['"'], False),
        (['wait=5, Return = "minimal"; x=y'], True),
        (["respond-async", "return=minimal"], True),
    ]:
        headers = [("Prefer", line) for line in lines]
        response = api.acme.post("/v1/requests", json=request(), headers=headers)
        assert response.status_code == 202
        assert ("notices" not in response.json()) == is_minimal, lines
        assert ("preference-applied" in response.headers) == is_minimal, lines


def test_a_refusal_is_given_in_full(api):
    response = api.acme.post("/v1/requests", json=request(type="unknown"), headers=MINIMAL)
    assert "unknown" in problem(response, 422) and "preference-applied" not in response.headers
