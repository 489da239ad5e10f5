"""The first schema. What must never be stored is refused here, on both engines."""

from typing import Any

from peewee import PostgresqlDatabase

# NAME is text that sorts bytewise. TIME is seconds since the epoch.
TABLES = """
CREATE TABLE requests (
    id NAME NOT NULL PRIMARY KEY,
    tenant NAME NOT NULL,
    type NAME NOT NULL,
    key NAME,
    fingerprint NAME,
    topic NAME,
    created_at TIME NOT NULL
);
CREATE UNIQUE INDEX requests_key ON requests (key, tenant) WHERE key IS NOT NULL;
CREATE INDEX requests_age ON requests (created_at);

CREATE TABLE notices (
    id NAME NOT NULL PRIMARY KEY,
    request_id NAME NOT NULL REFERENCES requests (id) ON DELETE CASCADE,
    tenant NAME NOT NULL,
    kind NAME NOT NULL CHECK (kind IN ('person', 'room')),
    name NAME NOT NULL,
    phone TEXT,
    slack_user TEXT,
    topic_key NAME,
    channels TEXT NOT NULL,
    status NAME NOT NULL CHECK (status IN (
        'routed', 'delivering', 'delivered', 'partially_delivered', 'failed', 'no_channel',
        'superseded', 'withdrawn')),
    due_at TIME NOT NULL,
    in_inbox BOOLEAN NOT NULL,
    read_at TIME,
    closed_at TIME
);
CREATE INDEX notices_request ON notices (request_id);
CREATE INDEX notices_recipient ON notices (name, kind, id);
CREATE INDEX notices_inbox ON notices (tenant, name, due_at, id) WHERE in_inbox;
CREATE INDEX notices_topic ON notices (topic_key)
    WHERE topic_key IS NOT NULL AND closed_at IS NULL;

CREATE TABLE deliveries (
    id NAME NOT NULL PRIMARY KEY,
    notice_id NAME NOT NULL REFERENCES notices (id) ON DELETE CASCADE,
    tenant NAME NOT NULL,
    channel NAME NOT NULL
        CHECK (channel IN ('console', 'email', 'text', 'slack', 'teams', 'hq')),
    title TEXT,
    body TEXT NOT NULL,
    first_due_at TIME NOT NULL,
    expires_at TIME,
    retry_of NAME,
    status NAME NOT NULL CHECK (status IN (
        'queued', 'sending', 'sent', 'ambiguous', 'delivered', 'failed', 'skipped', 'cancelled',
        'expired')),
    due_at TIME NOT NULL,
    updated_at TIME NOT NULL,
    reason NAME,
    ticket NAME,
    lane NAME NOT NULL,
    destination TEXT,
    attempts INTEGER NOT NULL,
    attempt NAME,
    tried_at TIME,
    lease_until TIME,
    check_at TIME,
    checks INTEGER NOT NULL,
    reference NAME,
    operator TEXT,
    event_count INTEGER NOT NULL,
    CONSTRAINT skip_has_reason CHECK (status <> 'skipped' OR COALESCE(reason, '') <> ''),
    CONSTRAINT payload_fits CHECK (PAYLOAD_BYTES <= 8192)
);
CREATE INDEX deliveries_notice ON deliveries (notice_id);
CREATE INDEX deliveries_status ON deliveries (status, id);
CREATE INDEX deliveries_tenant ON deliveries (tenant, id);
CREATE INDEX deliveries_channel ON deliveries (channel, id);
CREATE INDEX deliveries_reason ON deliveries (reason, id) WHERE reason IS NOT NULL;
CREATE INDEX deliveries_reference ON deliveries (reference) WHERE reference IS NOT NULL;
CREATE INDEX deliveries_check ON deliveries (status, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX deliveries_expiry ON deliveries (expires_at)
    WHERE status = 'queued' AND expires_at IS NOT NULL;
CREATE INDEX deliveries_last_ticket ON deliveries (status, ticket)
    WHERE status = 'failed' AND ticket IS NOT NULL;
CREATE UNIQUE INDEX deliveries_retry ON deliveries (retry_of) WHERE retry_of IS NOT NULL;

CREATE TABLE events (
    delivery_id NAME NOT NULL REFERENCES deliveries (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    at TIME NOT NULL,
    detail TEXT,
    identity TEXT,
    attempt NAME,
    outcome NAME,
    PRIMARY KEY (delivery_id, number)
);

CREATE TABLE work (
    id NAME NOT NULL PRIMARY KEY,
    delivery_id NAME NOT NULL,
    tenant NAME NOT NULL,
    queue NAME NOT NULL CHECK (queue IN ('chat', 'text')),
    flow NAME NOT NULL,
    lane NAME NOT NULL,
    due_at TIME NOT NULL,
    ready BOOLEAN NOT NULL
);
CREATE INDEX work_ready ON work (queue, flow, lane, due_at, delivery_id) WHERE ready;
CREATE INDEX work_waiting ON work (queue, due_at, delivery_id) WHERE NOT ready;

CREATE TABLE turns (
    lane NAME NOT NULL PRIMARY KEY,
    queue NAME NOT NULL,
    ticket NAME NOT NULL,
    gap TIME NOT NULL,
    free_at TIME
);
CREATE INDEX turns_ending ON turns (queue, free_at) WHERE free_at IS NOT NULL;

CREATE TABLE connections (
    name NAME NOT NULL PRIMARY KEY,
    resume_at TIME NOT NULL DEFAULT 0,
    unknowns INTEGER NOT NULL DEFAULT 0,
    held_since TIME,
    held_code TEXT,
    probe NAME,
    probed_at TIME NOT NULL DEFAULT 0,
    starts TEXT NOT NULL DEFAULT '[]',
    credentials TEXT
);

CREATE TABLE pauses (
    tenant NAME NOT NULL,
    channel NAME NOT NULL,
    operator TEXT NOT NULL,
    since TIME NOT NULL,
    PRIMARY KEY (tenant, channel)
);

CREATE TABLE slack_workspaces (
    tenant NAME NOT NULL PRIMARY KEY,
    sealed_token TEXT NOT NULL,
    rooms TEXT NOT NULL
);

CREATE TABLE api_keys (
    id NAME NOT NULL PRIMARY KEY,
    digest NAME NOT NULL UNIQUE,
    tenant NAME,
    created_at TIME NOT NULL,
    revoked_at TIME
);

CREATE TABLE sessions (
    digest NAME NOT NULL PRIMARY KEY,
    key_id NAME NOT NULL REFERENCES api_keys (id) ON DELETE CASCADE,
    expires_at TIME NOT NULL
);

CREATE TABLE counters (
    name NAME NOT NULL,
    labels NAME NOT NULL,
    shard INTEGER NOT NULL,
    value DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (name, labels, shard)
);

CREATE TABLE marks (
    name NAME NOT NULL PRIMARY KEY,
    at TIME NOT NULL
);

CREATE TABLE dead_letters (
    id NAME NOT NULL PRIMARY KEY,
    queue NAME NOT NULL,
    delivery_id NAME
)
"""

FINAL = "('delivered', 'failed', 'skipped', 'cancelled', 'expired')"
TRAVELS = "COALESCE((SELECT channel FROM deliveries WHERE id = {}), '') IN {}"
QUEUED_CHANNELS = "('hq', 'slack', 'teams', 'text')"
FINAL_ERROR = "'a final status cannot change'"
WORK_ERROR = "'work needs a delivery on a channel that has a queue'"

POSTGRES = [
    """CREATE FUNCTION epoch_now() RETURNS double precision LANGUAGE sql
       AS $$ SELECT date_part('epoch', clock_timestamp()) $$""",
    """CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
           RAISE EXCEPTION USING MESSAGE = TG_ARGV[0], ERRCODE = 'check_violation';
       END $$""",
    f"""CREATE TRIGGER final_status AFTER UPDATE OF status ON deliveries FOR EACH ROW
        WHEN (OLD.status IN {FINAL} AND NEW.status <> OLD.status)
        EXECUTE FUNCTION refuse({FINAL_ERROR})""",
    f"""CREATE FUNCTION check_work() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF NOT {TRAVELS.format("NEW.delivery_id", QUEUED_CHANNELS)} THEN
                RAISE EXCEPTION USING MESSAGE = {WORK_ERROR}, ERRCODE = 'check_violation';
            END IF;
            RETURN NEW;
        END $$""",
    """CREATE TRIGGER work_travels BEFORE INSERT OR UPDATE OF delivery_id ON work FOR EACH ROW
       EXECUTE FUNCTION check_work()""",
    # Room for a notice's next status on its own page, where it needs no new index entries.
    "ALTER TABLE notices SET (fillfactor = 80)",
    # These tables are small and churn: vacuum them by count, not by share.
    *(
        f"ALTER TABLE {table} SET (autovacuum_vacuum_scale_factor = 0,"
        " autovacuum_vacuum_threshold = 5000)"
        for table in ("work", "turns")
    ),
]

SQLITE = [
    f"""CREATE TRIGGER final_status BEFORE UPDATE OF status ON deliveries
        WHEN OLD.status IN {FINAL} AND NEW.status <> OLD.status
        BEGIN SELECT RAISE(ABORT, {FINAL_ERROR}); END""",
    *(
        f"""CREATE TRIGGER work_travels_{event.split()[0].lower()} BEFORE {event} ON work
            WHEN NOT {TRAVELS.format("NEW.delivery_id", QUEUED_CHANNELS)}
            BEGIN SELECT RAISE(ABORT, {WORK_ERROR}); END"""
        for event in ("INSERT", "UPDATE OF delivery_id")
    ),
]


def up(migrator: Any, db: Any) -> None:
    payload = "COALESCE(title, '') || body"
    if isinstance(db, PostgresqlDatabase):
        name, size, rules = 'TEXT COLLATE "C"', f"octet_length({payload})", POSTGRES
    else:
        name, size, rules = "TEXT", f"length(CAST({payload} AS BLOB))", SQLITE
    tables = TABLES.replace("NAME", name).replace("TIME", "DOUBLE PRECISION")
    for statement in [*tables.replace("PAYLOAD_BYTES", size).split(";"), *rules]:
        db.execute_sql(statement)
