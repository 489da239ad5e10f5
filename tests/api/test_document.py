"""The OpenAPI document says what the API does."""

import re
import subprocess

import jsonschema
import tomli_w

from notices.outcome import Kind

from ..recovery import crashes
from ..support.site import BIN, Site
from .support import ANA, by_channel, served
from .test_access import calls_on_acmes_data

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)


def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(tmp_path, postgres):
    with Site(tmp_path, postgres.new_database()) as site, served(site) as api:
        result = api.acme.submit(type="personal", to=[ANA])
        # Ids that exist, beside the made-up ones, so that the successful answers are checked too.
        known = {
            "/v1/requests/": result["id"],
            "/v1/notices/": result["notices"][0]["id"],
            "/v1/deliveries/": by_channel(result)["text"],
        }
        for name, operations in {
            "made-up": [],
            "known": [
                {"include-path-regex": path, "parameters": {"id": id}} for path, id in known.items()
            ],
        }.items():
            config = tmp_path / f"{name}.toml"
            config.write_text(tomli_w.dumps({"operations": operations}))
            caller = api.operator if operations else api.acme
            command = [
                *(BIN / "schemathesis", "--config-file", config, "run"),
                f"{site.http_url}/openapi.json",
                *(["--include-path-regex", r"\{id\}"] if operations else []),
                f"--header=Authorization: {caller.headers['authorization']}",
                f"--checks={','.join(CHECKS)}",
                *("--phases=fuzzing", "--max-examples=20", "--seed=1", "--mode=all"),
                *("--generation-database=none", "--suppress-health-check=all"),
            ]
            environment = site.environment | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
            done = subprocess.run(
                command, capture_output=True, text=True, cwd=tmp_path, env=environment
            )
            assert done.returncode == 0, done.stdout + done.stderr


def strictly(schema):
    """With no field left undocumented."""
    if isinstance(schema, list):
        return list(map(strictly, schema))
    if not isinstance(schema, dict):
        return schema
    closed = {"additionalProperties": False} if "properties" in schema else {}
    return closed | {name: strictly(part) for name, part in schema.items()}


def test_real_answers_of_every_route_are_exactly_as_documented(api):
    document = api.nobody.read("/openapi.json")
    operations = {
        one["operationId"]: one for path in document["paths"].values() for one in path.values()
    }
    components, succeeded = strictly(document["components"]), set()

    def check(name, answer):
        content = operations[name]["responses"][str(answer.status_code)].get("content")
        if content:
            schema = content[answer.headers["content-type"]]["schema"]
            jsonschema.Draft202012Validator(schema | {"components": components}).validate(
                answer.json()
            )
        else:
            assert answer.content == b""
        if answer.is_success:
            succeeded.add(name)

    calls = calls_on_acmes_data(api)
    # So that these two can succeed, and that the feed and usage have something to show.
    for name, id in {
        "retry_delivery": crashes.failed(api.site),
        "resolve_delivery": crashes.ambiguous(api.site, tenant="acme"),
    }.items():
        calls[name]["url"] = re.sub(r"dlv_\w+", id, calls[name]["url"])
    text = crashes.claim(api.site, api.site.queue(tenant="acme", type="sms", to=[ANA]))
    crashes.settle(api.site, text, Kind.ACCEPTED, reference="SM1")
    assert api.acme.read("/v1/events")["items"] and api.acme.read("/v1/usage")

    for name, call in calls.items():
        for caller in (api.nobody, api.globex, api.operator):
            check(name, caller.request(**call))
        check(name, api.operator.request(**call | {"params": {"unheard_of": 1}}))
    assert succeeded == set(calls)
    check("list_events", api.operator.get("/v1/events"))
    check("list_events", api.operator.get("/v1/events?after=00000000-1"))
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            if path.startswith("/hooks/") or path in ("/healthz", "/readyz"):
                check(operation["operationId"], api.nobody.request(method, path))


def test_there_is_no_page_of_docs_that_would_load_from_another_host(api):
    for path in ("/docs", "/redoc"):
        assert "https://" not in api.nobody.get(path).text
