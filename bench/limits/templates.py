"""One request whose template would print its data many thousands of times."""

import json

import httpx

from bench.installation import Json
from bench.lab import Lab
from bench.limits.caps import Caps, Trial, share_of


def loop(lab: Lab, share: float, people: int = 0) -> Trial:
    data = {"job": "x" * share_of(500_000, share), "files": [0] * share_of(250_000, share)}
    return _render(lab, "{% for f in files %}{{ job }}{% endfor %}", data, people)


def join(lab: Lab, share: float, people: int = 0) -> Trial:
    data = {"job": "x" * share_of(30_000, share), "files": ["f"] * share_of(20_000, share)}
    return _render(lab, "{{ files | join(job) }}", data, people)


def _render(lab: Lab, template: str, data: Json, people: int) -> Trial:
    """The time is that of one call to a warm server, so it holds no start-up."""
    with lab.installation(embedded=True) as site:
        heavy = {"channels": ["hq", "console"], "body": "{{ n }}" + template}
        site.configure(types={"heavy": heavy})
        headers = site.new_key("--tenant", "acme") | {"Content-Type": "application/json"}
        server, caps, body = site.serve(), Caps(), _request(data, people)
        with httpx.Client(headers=headers, timeout=None, trust_env=False) as client:
            url = f"{site.http_url}/v1/requests"
            client.post(url, content=_request({"job": "x", "files": ["f"]}, 0)).raise_for_status()
            with caps.watching(server):
                try:
                    answer = client.post(url, content=body)
                except httpx.TransportError:
                    answer = None
    if answer is None:
        return caps.trial("no answer")
    cause = "accepted" if answer.is_success else answer.json()["detail"]
    return caps.trial(f"{answer.status_code} {cause}")


def _request(data: Json, people: int) -> str:
    """To a room, or to that many people who each have data."""
    to = [{"person": str(n), "data": {"n": n}} for n in range(people)] or [{"room": "ops"}]
    # With spaces, the loop's request would pass 1 MiB and be refused unread.
    request = {"type": "heavy", "to": to, "data": {"n": 0, **data}}
    return json.dumps(request, separators=(",", ":"))
