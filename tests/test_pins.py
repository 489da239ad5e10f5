"""The versions that an installation may get, held to the ones that the tests run on."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
ALLOWED = {one.name: one.specifier for one in map(Requirement, PROJECT["dependencies"])}
TESTED = {
    one.name: Version(str(one.specifier).removeprefix("=="))
    for one in map(Requirement, (ROOT / "requirements-dev.txt").read_text().splitlines())
}


def test_the_tested_versions_are_allowed():
    assert [name for name, allowed in ALLOWED.items() if TESTED[name] not in allowed] == []


@pytest.mark.parametrize("name", ["dramatiq", "peewee", "pika", "slack-sdk", "uvicorn"])
def test_a_library_whose_private_methods_we_override_keeps_to_the_tested_minor_version(name):
    major, minor = TESTED[name].major, TESTED[name].minor
    assert f"{major}.{minor - 1}.99" not in ALLOWED[name]
    assert f"{major}.{minor + 1}.0" not in ALLOWED[name]


def test_no_typer_is_allowed_that_lets_required_arguments_be_left_out():
    assert "0.17.99" not in ALLOWED["typer"]
