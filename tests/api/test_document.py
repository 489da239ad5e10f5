"""The OpenAPI document says what the API does."""

import subprocess

import tomli_w

from ..support.site import BIN, Site
from .support import ANA, by_channel, served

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


def test_the_document_lists_exactly_the_fields_that_are_answered(api):
    acme = api.acme
    result = acme.submit(type="personal", to=[ANA])
    [notice] = result["notices"]
    delivery = acme.read(f"/v1/deliveries/{by_channel(result)['text']}")
    inbox = acme.read("/v1/people/ana/inbox")
    answers = {
        "Result": result,
        "Notice": notice,
        "Resolution": notice["channels"]["text"],
        "Delivery": notice["deliveries"][0],
        "DeliveryInFull": delivery,
        "Event": delivery["events"][0],
        "Deliveries": acme.read("/v1/deliveries"),
        "Inbox": inbox,
        "InboxItem": inbox["items"][0],
        "Withdrawal": acme.post(f"/v1/requests/{result['id']}/withdraw").json(),
        "Connected": acme.put("/v1/connections/slack", json={"token": "xoxb-acme"}).json(),
        "Problem": acme.get("/v1/nothing").json(),
    }
    schemas = api.nobody.read("/openapi.json")["components"]["schemas"]
    documented = {name: set(schemas[name]["required"]) for name in answers}
    assert documented == {name: set(answer) for name, answer in answers.items()}


def test_there_is_no_page_of_docs_that_would_load_from_another_host(api):
    for path in ("/docs", "/redoc"):
        assert "https://" not in api.nobody.get(path).text
