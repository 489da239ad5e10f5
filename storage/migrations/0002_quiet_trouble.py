"""What it takes to outlast failing destinations, clock steps, rolling changes and restores."""

from typing import Any

from peewee import PostgresqlDatabase

# NAME is text that sorts bytewise. TIME is seconds since the epoch.
STATEMENTS = """
ALTER TABLE deliveries ADD COLUMN address TEXT;
ALTER TABLE deliveries ADD COLUMN waits_for NAME;
ALTER TABLE deliveries ADD COLUMN declined_by TEXT;
ALTER TABLE deliveries ADD COLUMN account NAME;
ALTER TABLE deliveries ADD COLUMN steady_lease_until TIME;
CREATE INDEX deliveries_rate_limited ON deliveries (waits_for, id) WHERE waits_for = 'rate_limit';
UPDATE deliveries SET waits_for = 'rate_limit'
    WHERE status = 'queued' AND reason IN ('ratelimited', '20429');
UPDATE deliveries SET address = (
        SELECT CASE WHEN lane <> '' AND channel = 'slack'
                        THEN substr(lane, length('slack//' || deliveries.tenant) + 1)
                    WHEN lane <> '' THEN substr(lane, length(channel || '/') + 1)
                    WHEN kind = 'room' THEN COALESCE(destination, name)
                    WHEN channel = 'text' THEN phone
                    ELSE slack_user END
        FROM notices WHERE notices.id = notice_id)
    WHERE status = 'queued';

ALTER TABLE notices ADD COLUMN withdrawn_at TIME;
UPDATE notices SET withdrawn_at = closed_at WHERE status = 'withdrawn';
CREATE INDEX notices_inbox_topic ON notices (topic_key, due_at, id)
    WHERE in_inbox AND topic_key IS NOT NULL;

ALTER TABLE work ADD COLUMN not_before TIME NOT NULL DEFAULT 0;

ALTER TABLE connections ADD COLUMN rate_limits INTEGER NOT NULL DEFAULT 0;
ALTER TABLE connections ADD COLUMN failed_at TIME NOT NULL DEFAULT 0;
ALTER TABLE connections ADD COLUMN proved_at TIME NOT NULL DEFAULT 0;
ALTER TABLE connections ADD COLUMN probed_tenant NAME NOT NULL DEFAULT '';
ALTER TABLE connections ADD COLUMN updated_at TIME NOT NULL DEFAULT 0;

CREATE TABLE failing_destinations (
    connection NAME NOT NULL,
    address TEXT NOT NULL,
    since TIME NOT NULL,
    failed_at TIME NOT NULL,
    failures INTEGER NOT NULL,
    was_blocked BOOLEAN NOT NULL,
    PRIMARY KEY (address, connection)
);
CREATE INDEX failing_destinations_blocked ON failing_destinations (connection) WHERE was_blocked;

CREATE TABLE opened_conversations (
    connection NAME NOT NULL,
    address TEXT NOT NULL,
    credentials NAME NOT NULL,
    destination TEXT NOT NULL,
    PRIMARY KEY (address, connection)
);

CREATE TABLE workers (
    name NAME NOT NULL PRIMARY KEY,
    command NAME NOT NULL,
    seen_at TIME NOT NULL,
    setups TEXT NOT NULL,
    stalled TEXT NOT NULL
);
DELETE FROM marks WHERE name > 'worker:' AND name < 'worker<';

CREATE TABLE steady_clock (
    id INTEGER NOT NULL PRIMARY KEY CHECK (id = 1),
    seconds DOUBLE PRECISION NOT NULL
);
INSERT INTO steady_clock VALUES (1, 0);

CREATE TABLE origin (
    id INTEGER NOT NULL PRIMARY KEY CHECK (id = 1),
    stamp TEXT NOT NULL,
    restored_at TIME,
    copied_at TIME
);
INSERT INTO origin VALUES (1, '0', NULL, NULL);
CREATE TABLE kept_back (delivery_id NAME NOT NULL PRIMARY KEY)
"""

# A provider's word that contradicts how a delivery ended used to be kept in its events alone.
_HEARD = "EXISTS (SELECT 1 FROM events WHERE delivery_id = deliveries.id AND ({}))".format
_REPORTED = "identity IS NOT NULL AND kind IN ({})".format
_ARRIVED = _REPORTED("'delivered', 'read'")
_TAKEN = _REPORTED("'accepted', 'scheduled', 'queued', 'sending', 'sent'")
_FAILED = _REPORTED("'undelivered', 'failed', 'canceled'")
_ACCEPTED = "outcome = 'accepted'"
LATE_WORD = f"""
UPDATE deliveries SET reason = reason || '_but_reported_delivered'
    WHERE status IN ('failed', 'skipped')
    AND ({_HEARD(_ARRIVED)} OR (channel <> 'text' AND {_HEARD(_ACCEPTED)}));
UPDATE deliveries SET reason = reason || '_but_reported_sent'
    WHERE status IN ('failed', 'skipped') AND reason = replace(reason, '_but_reported_', '')
    AND ({_HEARD(_TAKEN)} OR {_HEARD(_ACCEPTED)}) AND NOT {_HEARD(_FAILED)};
UPDATE deliveries SET reason = reason || '_but_reported_failed'
    WHERE status = 'delivered' AND reason = 'resolved_by_operator'
    AND {_HEARD(_FAILED)} AND NOT {_HEARD(_ARRIVED)}
"""

# Here and not at first use, so that a backup taken straight after the upgrade has a stamp too.
STAMP = "UPDATE origin SET stamp = (txid_current() & 4294967295) || '/' || tableoid"


def up(migrator: Any, db: Any) -> None:
    is_postgres = isinstance(db, PostgresqlDatabase)
    name = 'TEXT COLLATE "C"' if is_postgres else "TEXT"
    statements = STATEMENTS.replace("NAME", name).replace("TIME", "DOUBLE PRECISION")
    for statement in [*statements.split(";"), *LATE_WORD.split(";")]:
        db.execute_sql(statement)
    if is_postgres:
        db.execute_sql(STAMP)
