"""People, suppressions, each delivery's terms, and what it takes to erase."""

import secrets
from typing import Any

from peewee import PostgresqlDatabase

# NAME is text that sorts bytewise. TIME is seconds since the epoch.
STATEMENTS = """
CREATE TABLE people (
    key NAME NOT NULL PRIMARY KEY,
    tenant NAME NOT NULL,
    id NAME NOT NULL,
    name TEXT,
    email TEXT,
    phone TEXT,
    slack_user TEXT,
    locale TEXT,
    timezone TEXT,
    quiet_hours TEXT,
    muted TEXT
);

CREATE TABLE suppressions (
    digest NAME NOT NULL,
    cause NAME NOT NULL,
    at TIME NOT NULL,
    tenant NAME NOT NULL,
    category NAME NOT NULL,
    until TIME,
    code TEXT,
    delivery_id NAME,
    PRIMARY KEY (digest, cause, tenant, category)
);

CREATE TABLE own_secret (
    id INTEGER NOT NULL PRIMARY KEY CHECK (id = 1),
    secret TEXT NOT NULL
);

CREATE TABLE tenant_erasures (
    tenant NAME NOT NULL PRIMARY KEY,
    since TIME NOT NULL,
    after_request NAME NOT NULL
);

ALTER TABLE requests ADD COLUMN key_digest NAME;
CREATE UNIQUE INDEX requests_key_digest ON requests (key_digest) WHERE key_digest IS NOT NULL;

ALTER TABLE deliveries ADD COLUMN terms TEXT;
UPDATE deliveries SET terms = (
        SELECT CAST(JSON_OF('type', type) AS TEXT) FROM requests
        WHERE id = (SELECT request_id FROM notices WHERE notices.id = notice_id))
    WHERE status IN ('queued', 'sending', 'ambiguous')
"""


def up(migrator: Any, db: Any) -> None:
    name, json_of = "TEXT", "json_object"
    if isinstance(db, PostgresqlDatabase):
        name, json_of = 'TEXT COLLATE "C"', "json_build_object"
    statements = STATEMENTS.replace(" NAME", f" {name}").replace(" TIME", " DOUBLE PRECISION")
    for statement in statements.replace("JSON_OF", json_of).split(";"):
        db.execute_sql(statement)
    db.execute_sql(f"INSERT INTO own_secret VALUES (1, {db.param})", [secrets.token_hex(32)])
