"""The event feed, usage, what keys are for, and what people have archived."""

import secrets
from typing import Any

from peewee import PostgresqlDatabase

HAPPENING = """
    type NAME NOT NULL,
    at TIME NOT NULL,
    tenant NAME,
    person NAME,
    request_id NAME,
    notice_id NAME,
    delivery_id NAME,
    channel NAME,
    reason NAME,
    details TEXT,
    key NAME
"""

# NAME is text that sorts bytewise. TIME is seconds since the epoch.
STATEMENTS = f"""
CREATE TABLE feed_arrivals (number SERIAL_KEY, {HAPPENING});

CREATE TABLE feed (position BIG_KEY, {HAPPENING});
CREATE INDEX feed_tenant ON feed (tenant, position);
CREATE INDEX feed_person ON feed (person, tenant) WHERE person IS NOT NULL;

CREATE TABLE feed_head (
    id INTEGER NOT NULL PRIMARY KEY CHECK (id = 1),
    era NAME NOT NULL,
    position BIGINT NOT NULL
);

CREATE TABLE feed_deletions (
    tenant NAME NOT NULL PRIMARY KEY,
    position BIGINT NOT NULL
);

CREATE TABLE webhooks (
    name NAME NOT NULL PRIMARY KEY,
    position BIGINT NOT NULL,
    holder NAME,
    held_at TIME NOT NULL,
    down_code NAME
);
CREATE TABLE webhook_retries (
    webhook NAME NOT NULL,
    position BIGINT NOT NULL,
    attempts INTEGER NOT NULL,
    first_failed_at TIME NOT NULL,
    due_at TIME NOT NULL,
    code NAME NOT NULL,
    awaits_recovery BOOLEAN NOT NULL DEFAULT TRUE,
    PRIMARY KEY (webhook, position)
);
CREATE INDEX webhook_retries_due ON webhook_retries (webhook, due_at);
CREATE INDEX webhook_retries_awaiting ON webhook_retries (webhook) WHERE awaits_recovery;

ALTER TABLE tenant_erasures ADD COLUMN after_event BIGINT NOT NULL DEFAULT 0;

CREATE TABLE usage (
    month NAME NOT NULL,
    tenant NAME NOT NULL,
    channel NAME NOT NULL,
    shard INTEGER NOT NULL,
    messages BIGINT NOT NULL,
    segments BIGINT NOT NULL,
    PRIMARY KEY (month, tenant, channel, shard)
);
INSERT INTO usage
    SELECT MONTH_TRIED, tenant, channel, 0, count(*),
           sum(CASE WHEN channel = 'text' THEN COALESCE(segments, 1) ELSE 0 END)
    FROM deliveries WHERE tried_at IS NOT NULL AND COALESCE(reason, '') <> 'retry_not_needed'
        AND (status IN ('sent', 'delivered') OR reference IS NOT NULL
             OR reason <> replace(replace(reason, '_but_reported_sent', ''),
                                  '_but_reported_delivered', ''))
    GROUP BY 1, 2, 3;

ALTER TABLE api_keys ADD COLUMN label TEXT;
ALTER TABLE api_keys ADD COLUMN scopes TEXT;
ALTER TABLE api_keys ADD COLUMN used_at TIME;

CREATE TABLE person_tokens (
    digest NAME NOT NULL PRIMARY KEY,
    key_id NAME NOT NULL,
    tenant NAME NOT NULL,
    person NAME NOT NULL,
    expires_at TIME NOT NULL
);
CREATE INDEX person_tokens_person ON person_tokens (tenant, person);
CREATE INDEX person_tokens_expiry ON person_tokens (expires_at);

CREATE TABLE inbox_signs (number SERIAL_KEY, at TIME NOT NULL, names TEXT NOT NULL);
INSERT INTO inbox_signs VALUES (0, 0, '');

ALTER TABLE notices ADD COLUMN archived_at TIME
"""

SQLITE = {
    " NAME": " TEXT",
    "SERIAL_KEY": "INTEGER NOT NULL PRIMARY KEY",
    "BIG_KEY": "INTEGER NOT NULL PRIMARY KEY",
    "MONTH_TRIED": "strftime('%Y-%m', tried_at, 'unixepoch')",
}
POSTGRES = {
    " NAME": ' TEXT COLLATE "C"',
    "SERIAL_KEY": "BIGSERIAL PRIMARY KEY",
    "BIG_KEY": "BIGINT NOT NULL PRIMARY KEY",
    "MONTH_TRIED": "to_char(timezone('UTC', to_timestamp(tried_at)), 'YYYY-MM')",
}


def up(migrator: Any, db: Any) -> None:
    statements = STATEMENTS.replace(" TIME", " DOUBLE PRECISION")
    for word, meaning in (POSTGRES if isinstance(db, PostgresqlDatabase) else SQLITE).items():
        statements = statements.replace(word, meaning)
    for statement in statements.split(";"):
        db.execute_sql(statement)
    db.execute_sql(f"INSERT INTO feed_head VALUES (1, {db.param}, 0)", [secrets.token_hex(4)])
