"""All that can be shown about the Compose stack without Docker."""

import re
import signal
import subprocess
import tomllib
from urllib.parse import urlsplit

import pytest
import yaml

from channels.config import parse_settings
from channels.installed import InstalledChannels
from notices.channel import Channel
from storage.engine import database

from ..support.site import BIN
from ..support.waiting import free_port, wait_until
from .stack import Stack, make_env
from .support import PANELS, ROOT, Scrape, log_lines

# What an operator might add to a live .env.
ADDED = {
    "SLACK_BOT_TOKEN": "xoxb-real",
    "TWILIO_AUTH_TOKEN": "real-twilio-token",
    "SMTP_PASSWORD": "real-relay-password",
    "GATEWAY_TOKEN": "real-gateway-token",
    "HTTPS_PROXY": "http://ada:real-password@127.0.0.1:1",
}


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    return Stack(tmp_path_factory.mktemp("live"), "live", **ADDED)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return Stack(tmp_path_factory.mktemp("demo"), "demo")


@pytest.fixture(params=["live", "demo"])
def stack(request):
    return request.getfixturevalue(request.param)


def test_compose_yaml_passes_the_schema():
    command = [BIN / "check-jsonschema", "--builtin-schema", "vendor.compose-spec", "compose.yaml"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_secrets_are_fresh_private_and_never_overwritten(live, demo):
    names = ["POSTGRES_PASSWORD", "RABBITMQ_PASSWORD", "GRAFANA_PASSWORD"]
    secrets = {stack.variables[name] for stack in (live, demo) for name in names}
    assert len(secrets) == 6
    assert all(re.fullmatch("[0-9a-f]{48}", secret) for secret in secrets)
    assert live.env_file.stat().st_mode & 0o777 == 0o600

    before = live.env_file.read_text()
    again = make_env(live.env_file.parent, "demo")
    assert (again.returncode, live.env_file.read_text()) == (1, before)
    assert "docker compose down --volumes" in again.stderr


def test_no_new_passwords_are_made_for_volumes_that_keep_their_first_ones(live, tmp_path):
    kept = [f"{live.compose['name']}_{name}" for name in live.compose["volumes"]]
    refused = make_env(tmp_path, "live", ["unrelated", *kept])
    assert (refused.returncode, (tmp_path / ".env").exists()) == (1, False)
    assert refused.stderr.endswith(f"docker volume rm {' '.join(kept)}\n")
    assert make_env(tmp_path, "demo", kept).returncode == 0


def test_handbell_gets_whatever_is_added_to_the_env_file_but_not_grafanas_password(live):
    for name in ("migrate", "worker", "api"):
        environment = live.services[name]["environment"]
        assert ADDED.items() <= environment.items()
        assert live.variables["GRAFANA_PASSWORD"] not in str(environment)


def test_only_handbells_own_processes_get_the_providers_secrets(live):
    for name in live.services.keys() - {"migrate", "worker", "api"}:
        for secret in (*ADDED.values(), live.variables["HANDBELL_ENCRYPTION_KEY"]):
            assert secret not in str(live.services[name]), name


def test_the_demo_gets_no_live_secret_and_its_config_names_none(live, demo):
    for name in ("stand-ins", "traffic"):
        for variable in live.variables.keys() - {"HANDBELL_STACK"}:
            assert live.variables[variable] not in str(live.services[name]), (name, variable)
    named = re.findall(r'_env = "(\w+)"', demo.config("worker").read_text())
    assert not set(named) & live.variables.keys()


def test_grafana_calls_nobody(live):
    off = ["ANALYTICS_REPORTING_ENABLED", "NEWS_NEWS_FEED_ENABLED", "SNAPSHOTS_EXTERNAL_ENABLED"]
    off += ["ANALYTICS_CHECK_FOR_UPDATES", "ANALYTICS_CHECK_FOR_PLUGIN_UPDATES"]
    off += ["PLUGINS_PLUGIN_ADMIN_ENABLED"]
    on = ["PLUGINS_PREINSTALL_DISABLED", "PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED"]
    on += ["SECURITY_DISABLE_GRAVATAR"]
    given = live.services["grafana"]["environment"]
    assert {given.get(f"GF_{name}") for name in off} == {"false"}
    assert {given.get(f"GF_{name}") for name in on} == {"true"}


def test_each_rabbitmq_series_has_a_volume_of_its_own(live):
    """RabbitMQ does not start on data from more than one series back."""
    rabbitmq = live.services["rabbitmq"]
    major, minor = re.match(r"rabbitmq:(\d+)\.(\d+)", rabbitmq["image"]).groups()
    assert rabbitmq["volumes"] == [f"rabbitmq-{major}-{minor}:/var/lib/rabbitmq"]


def test_services_are_pinned_watched_and_published_on_loopback_only(stack):
    for name, service in stack.services.items():
        assert "build" in service or re.search(r":v?\d+\.\d+", service["image"]), name
        assert service["restart"] == "no" or service["healthcheck"]["test"], name
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", [])), name
        for other, wanted in service.get("depends_on", {}).items():
            ends = stack.services[other]["restart"] == "no"
            assert ends == (wanted["condition"] == "service_completed_successfully"), name
        for source, *_ in (volume.split(":") for volume in service["volumes"]):
            assert source in stack.compose["volumes"] or source.startswith("./"), name
            assert source in stack.compose["volumes"] or (ROOT / source).exists(), name


def test_the_urls_match_what_the_servers_are_set_up_with(stack):
    given = stack.services["worker"]["environment"]
    for url, port, names in (
        ("HANDBELL_DATABASE_URL", 5432, "POSTGRES_USER POSTGRES_PASSWORD POSTGRES_DB"),
        (
            "HANDBELL_BROKER_URL",
            5672,
            "RABBITMQ_DEFAULT_USER RABBITMQ_DEFAULT_PASS RABBITMQ_DEFAULT_VHOST",
        ),
    ):
        parts = urlsplit(given[url])
        server = stack.services[parts.hostname]["environment"]
        login = [server[name] for name in names.split()]
        assert [parts.username, parts.password, parts.path[1:], parts.port] == [*login, port]
        assert stack.reaches("worker", parts.hostname)
        assert stack.reaches("api", parts.hostname)


def test_the_demos_traffic_goes_to_its_workers_database(demo):
    traffic, worker = (demo.services[name]["environment"] for name in ("traffic", "worker"))
    assert traffic.items() <= worker.items()


def test_ports_and_secrets_agree_with_the_config(stack):
    config = stack.config("worker").read_text()
    settings, worker = parse_settings(config.encode()), stack.services["worker"]
    assert stack.config("api") == stack.config("worker")
    assert settings.http.listen.host == settings.metrics.listen.host == "0.0.0.0"
    assert stack.services["api"]["ports"][0].endswith(f":{settings.http.listen.port}")
    assert set(re.findall(r'_env = "(\w+)"', config)) <= worker["environment"].keys()

    prometheus = stack.mounted("prometheus", "/etc/prometheus/prometheus.yml")
    [target] = yaml.safe_load(prometheus.read_text())["scrape_configs"][0]["dns_sd_configs"]
    assert (target["names"], target["port"]) == (["worker"], settings.metrics.listen.port)
    assert stack.reaches("prometheus", "worker")


def test_a_worker_is_given_longer_to_stop_than_the_longest_lease(stack):
    worker, longest = stack.services["worker"], longest_lease(stack)
    manual = (ROOT / "docs" / "operations.md").read_text()
    advised = re.findall(r"(?:_grace_period: |TimeoutStopSec=|GracePeriodSeconds: )(\d+)", manual)
    assert len(advised) == 3
    # A call can take its whole lease, and then its outcome can wait as long for the database.
    for seconds in (worker["stop_grace_period"].removesuffix("s"), *advised):
        assert int(seconds) > 2 * longest


def test_the_manual_and_compose_name_the_true_longest_lease(live):
    for file in ("docs/operations.md", "compose.yaml"):
        assert f"{longest_lease(live):g} seconds by default" in (ROOT / file).read_text()


def longest_lease(stack):
    """With every channel that the config offers in a comment."""
    config = re.sub(r"(?m)^# (?=\[|\w+ = )", "", stack.config("worker").read_text())
    installed = InstalledChannels(parse_settings(config.encode()), stack.variables, None)
    assert Channel.EMAIL in installed.native
    return max(installed.timing(channel).lease_seconds for channel in Channel)


def test_prometheus_and_grafana_find_their_files(live, tmp_path):
    config = yaml.safe_load(
        live.mounted("prometheus", "/etc/prometheus/prometheus.yml").read_text()
    )
    config["rule_files"] = [str(live.mounted("prometheus", path)) for path in config["rule_files"]]
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(config))
    subprocess.run(["promtool", "check", "config", tmp_path / "prometheus.yml"], check=True)

    def provisioned(kind, key):
        [file] = live.mounted("grafana", f"/etc/grafana/provisioning/{kind}").iterdir()
        return yaml.safe_load(file.read_text())[key][0]

    source = provisioned("datasources", "datasources")
    assert {panel["datasource"]["uid"] for panel in PANELS} == {source["uid"]}
    assert live.reaches("grafana", urlsplit(source["url"]).hostname)
    folder = live.mounted("grafana", provisioned("dashboards", "providers")["options"]["path"])
    home = live.services["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]
    assert live.mounted("grafana", home) in folder.iterdir()


def test_the_image_gets_what_the_package_is_built_from_and_does_not_run_as_root():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    files = ["LICENSE", "README.md", "pyproject.toml", "requirements-dev.txt"]
    ignored = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in ignored
    assert {line[1:] for line in ignored if line.startswith("!")} == {*packages, *files}
    assert re.search(r"^USER [1-9]\d*$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_the_demo_has_its_own_data_and_no_way_to_a_real_provider(demo, live):
    assert demo.compose["name"] != live.compose["name"]
    for name in ("worker", "traffic", "stand-ins"):
        assert all(demo.compose["networks"][one]["internal"] for one in demo.ours[name]["networks"])
    channels = parse_settings(demo.config("worker").read_bytes()).channels
    hosts = {getattr(one, "host", None) or urlsplit(one.base_url).hostname for _, one in channels}
    assert hosts == {"stand-ins"}
    assert demo.reaches("worker", "stand-ins")
    assert demo.reaches("stand-ins", "api")


def test_the_demo_profile_cannot_touch_a_live_stack(live):
    assert "COMPOSE_PROFILES" not in live.variables
    assert "base_url" not in live.config("worker").read_text()
    for name in ("stand-ins", "traffic"):
        assert live.services[name]["profiles"] == ["demo"]
        reached = {other for other in live.services if live.reaches(name, other)}
        assert reached == {"stand-ins", "traffic"}


def test_the_traffic_refuses_a_config_that_is_not_all_stand_ins(embedded, live):
    command = live.services["traffic"]["command"]
    process = embedded.spawn(*command, ready=None, HANDBELL_CONFIG=str(live.config("traffic")))
    assert process.wait(60) == 1
    assert "does not point at a stand-in" in process.log.read_text()


def test_the_demos_own_commands_and_config_work_together(servers, postgres, demo):
    here = OnThisMachine(demo, servers, postgres.new_database())
    assert here.start("migrate").wait(60) == 0
    running = {name: here.start(name) for name in ("stand-ins", "api", "worker")}
    for name in running:
        wait_until(lambda name=name: here.is_healthy(name), 60, f"{name} to be healthy")
    assert here.start("traffic", "--requests", 40, "--per-second", 1000).wait(60) == 0

    def shows_everything():
        seen = Scrape(here.local("http://worker:9191/metrics"))
        outcomes = [
            *((channel, "delivered") for channel in ("hq", "slack", "text", "console", "email")),
            *(("hq", "failed"), ("slack", "skipped")),
        ]
        return seen("held_connections", channel="slack") and all(
            seen("deliveries_total", channel=channel, status=status) for channel, status in outcomes
        )

    wait_until(shows_everything, 60, "successes and faults on every channel")
    # Polls come too late to see `sent`, so that report came by a signed callback.
    database.open_database(here.database_url)
    wait_until(lambda: database.rows("SELECT 1 FROM events WHERE identity LIKE ?", "%sent%"))
    assert Scrape(here.local("http://worker:9191/metrics"))("refused_callbacks_total") == 0

    for process in running.values():
        process.send_signal(signal.SIGTERM)
    assert [process.wait(60) for process in running.values()] == [0, 0, 0]
    assert log_lines(running["worker"])[-1]["message"] == "worker stopped"


class OnThisMachine:
    """Runs a stack's services as processes. Only their addresses change, all to loopback."""

    def __init__(self, stack, site, database_url):
        self.database_url = database_url
        self._stack, self._site = stack, site
        self._ports = {}

    def local(self, text):
        def port(found):
            return self._ports.setdefault(found[1], free_port())

        def moved(found):
            return f"127.0.0.1:{port(found)}"

        def moved_in_two_keys(found):
            return f'host = "127.0.0.1"\nport = {port(found)}'

        hosts = "|".join([*self._stack.ours, r"0\.0\.0\.0", r"127\.0\.0\.1"])
        text = re.sub(rf"\b(?:{hosts}):(\d+)", moved, text)
        return re.sub(rf'host = "(?:{hosts})"\nport = (\d+)', moved_in_two_keys, text)

    def start(self, name, *more):
        service = self._stack.services[name]
        environment = dict(service["environment"])
        if "HANDBELL_CONFIG" in environment:
            config = self._site.folder / f"{name}.toml"
            config.write_text(self.local(self._stack.config(name).read_text()))
            environment |= {
                "HANDBELL_CONFIG": str(config),
                "HANDBELL_DATABASE_URL": self.database_url,
                "HANDBELL_BROKER_URL": self._site.broker_url,
            }
        command = map(self.local, service["command"])
        return self._site.spawn(*command, *more, ready=None, **environment)

    def is_healthy(self, name):
        _, program, *arguments = map(self.local, self._stack.services[name]["healthcheck"]["test"])
        proxy = {"HTTP_PROXY": "http://127.0.0.1:1"}  # From .env, for some plugin.
        done = subprocess.run([BIN / program, *arguments], env=proxy, capture_output=True)
        return done.returncode == 0
