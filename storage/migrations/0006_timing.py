"""Priorities, batches, digests and each tenant's segments for the day."""

from typing import Any

from peewee import PostgresqlDatabase

# NAME is text that sorts bytewise. TIME is seconds since the epoch.
STATEMENTS = """
ALTER TABLE work ADD COLUMN type NAME NOT NULL DEFAULT '';
DROP INDEX work_ready;
UPDATE work SET
    type = CASE WHEN lane <> '' OR flow = 'exhausted' THEN '' ELSE (
        SELECT requests.type FROM requests WHERE id = (
            SELECT request_id FROM notices WHERE id = (
                SELECT notice_id FROM deliveries WHERE id = work.delivery_id))) END,
    flow = 'normal:' || CASE
        WHEN flow = 'exhausted' THEN flow
        WHEN flow = channel || ':paced:' THEN channel || ':0::paced'
        ELSE channel || ':' || length(tenant) || ':' || tenant
             || CASE WHEN lane = '' THEN ':free' ELSE ':paced' END END;
CREATE INDEX work_ready ON work (queue, flow, lane, type, due_at, delivery_id) WHERE ready;

ALTER TABLE busy_lanes RENAME TO old_busy_lanes;
CREATE TABLE busy_lanes (
    lane NAME NOT NULL,
    from_rank INTEGER NOT NULL,
    queue NAME NOT NULL,
    ticket NAME NOT NULL,
    gap TIME NOT NULL,
    free_at TIME,
    PRIMARY KEY (lane, from_rank)
);
INSERT INTO busy_lanes SELECT lane, 0, queue, ticket, gap, free_at FROM old_busy_lanes;
DROP TABLE old_busy_lanes;
CREATE INDEX busy_lanes_ending ON busy_lanes (queue, free_at) WHERE free_at IS NOT NULL;

CREATE TABLE batches (
    id NAME NOT NULL PRIMARY KEY,
    tenant NAME NOT NULL,
    name NAME,
    type NAME NOT NULL,
    created_at TIME NOT NULL,
    withdrawn_at TIME,
    withdrawn_by TEXT,
    withdrawn_through NAME
);
CREATE UNIQUE INDEX batches_name ON batches (name, tenant);
CREATE INDEX batches_withdrawing ON batches (withdrawn_at) WHERE withdrawn_through IS NOT NULL;

CREATE TABLE batch_members (
    batch_id NAME NOT NULL,
    recipient NAME NOT NULL,
    notice_id NAME NOT NULL,
    PRIMARY KEY (batch_id, recipient)
);

CREATE TABLE batch_counts (
    batch NAME NOT NULL,
    tenant NAME NOT NULL,
    channel NAME NOT NULL,
    status NAME NOT NULL,
    reason NAME NOT NULL,
    shard INTEGER NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (batch, tenant, channel, status, reason, shard)
);

ALTER TABLE requests ADD COLUMN batch NAME;
ALTER TABLE requests ADD COLUMN already_in_batch INTEGER NOT NULL DEFAULT 0;
CREATE INDEX requests_batch ON requests (batch, tenant, id) WHERE batch IS NOT NULL;
ALTER TABLE notices ADD COLUMN batch NAME;
ALTER TABLE deliveries ADD COLUMN batch NAME;
CREATE INDEX deliveries_batch ON deliveries (batch, id) WHERE batch IS NOT NULL;

ALTER TABLE deliveries ADD COLUMN digest NAME;
CREATE INDEX deliveries_digest ON deliveries (digest, id) WHERE digest IS NOT NULL;

CREATE TABLE digest_items (
    delivery_id NAME NOT NULL PRIMARY KEY REFERENCES deliveries (id) ON DELETE CASCADE,
    request_id NAME NOT NULL,
    tenant NAME NOT NULL,
    window_key NAME NOT NULL,
    joins_at TIME NOT NULL,
    closes_at TIME NOT NULL,
    look_at TIME NOT NULL,
    own_data TEXT NOT NULL
);
CREATE INDEX digest_items_window ON digest_items (window_key, joins_at, delivery_id);
CREATE INDEX digest_items_due ON digest_items (look_at);
CREATE INDEX digest_items_request ON digest_items (request_id);

CREATE TABLE digest_data (
    request_id NAME NOT NULL PRIMARY KEY REFERENCES requests (id) ON DELETE CASCADE,
    data TEXT NOT NULL
);

CREATE TABLE daily_segments (
    tenant NAME NOT NULL PRIMARY KEY,
    day INTEGER NOT NULL DEFAULT 0,
    segments INTEGER NOT NULL DEFAULT 0,
    has_met_limit BOOLEAN NOT NULL DEFAULT FALSE
)
"""


def up(migrator: Any, db: Any) -> None:
    name = 'TEXT COLLATE "C"' if isinstance(db, PostgresqlDatabase) else "TEXT"
    statements = STATEMENTS.replace(" NAME", f" {name}").replace(" TIME", " DOUBLE PRECISION")
    for statement in statements.split(";"):
        db.execute_sql(statement)
