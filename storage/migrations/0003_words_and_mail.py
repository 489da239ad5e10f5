"""Words move out of the deliveries, to be stored once. Mail gets its tables and its queue."""

from typing import Any

from peewee import PostgresqlDatabase

# NAME is text that sorts bytewise. TIME is seconds since the epoch.
STATEMENTS = """
CREATE TABLE words (
    id NAME NOT NULL PRIMARY KEY,
    request_id NAME NOT NULL REFERENCES requests (id) ON DELETE CASCADE,
    title TEXT,
    body TEXT NOT NULL,
    url TEXT,
    CONSTRAINT payload_fits CHECK (PAYLOAD_SIZE <= 8192)
);
INSERT INTO words (id, request_id, title, body)
    SELECT request_id || '.' || channel, request_id, min(title), min(body)
    FROM deliveries JOIN notices ON notices.id = notice_id GROUP BY request_id, channel;
CREATE INDEX words_request ON words (request_id);

CREATE TABLE parts (
    words_id NAME NOT NULL PRIMARY KEY REFERENCES words (id) ON DELETE CASCADE,
    subject TEXT NOT NULL,
    text TEXT NOT NULL,
    html TEXT,
    from_name TEXT,
    reply_to TEXT,
    footer TEXT
);

CREATE TABLE attachments (
    request_id NAME NOT NULL REFERENCES requests (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    filename TEXT NOT NULL,
    content_type TEXT NOT NULL,
    content BINARY NOT NULL,
    PRIMARY KEY (request_id, number)
);

CREATE TABLE hook_confirmations (
    channel NAME NOT NULL PRIMARY KEY,
    url TEXT NOT NULL,
    asked_at TIME NOT NULL
);

ALTER TABLE notices ADD COLUMN email TEXT;
ALTER TABLE notices ADD COLUMN display_name TEXT;

ALTER TABLE deliveries RENAME COLUMN check_at TO revisit_at;
ALTER TABLE deliveries RENAME COLUMN checks TO revisits;
ALTER TABLE deliveries ADD COLUMN when_unsure NAME NOT NULL DEFAULT 'wait';
ALTER TABLE deliveries ADD COLUMN awaits_go_ahead BOOLEAN;
ALTER TABLE deliveries ADD COLUMN doubted_at TIME;

ALTER TABLE events ADD COLUMN operator TEXT;
ALTER TABLE events ADD COLUMN times INTEGER NOT NULL DEFAULT 1;
UPDATE events SET operator = acted.operator
    FROM (SELECT id, operator, status, COALESCE(reason, '') AS why FROM deliveries
          WHERE operator IS NOT NULL) AS acted
    WHERE delivery_id = acted.id AND identity IS NULL AND CASE
        WHEN substr(why, 1, 20) = 'resolved_by_operator' OR substr(why, 1, 8) = 'restored'
        THEN kind = acted.status ELSE number = 1 END;

DELETE FROM work WHERE NOT EXISTS (SELECT 1 FROM deliveries WHERE deliveries.id = delivery_id);
ALTER TABLE work ADD COLUMN channel NAME NOT NULL DEFAULT '';
UPDATE work SET channel = (SELECT channel FROM deliveries WHERE deliveries.id = delivery_id);

ALTER TABLE connections ADD COLUMN next_start_at TIME NOT NULL DEFAULT 0;
ALTER TABLE turns RENAME TO busy_lanes;
ALTER TABLE marks RENAME TO last_times
"""

WORDS_ID = "(SELECT request_id FROM notices WHERE notices.id = {0}) || '.' || {1}"
IS_ON_ITS_QUEUE = """COALESCE((
    SELECT CASE channel WHEN 'console' THEN FALSE WHEN 'email' THEN NEW.queue = 'mail'
                        ELSE NEW.queue <> 'mail' END
    FROM deliveries WHERE id = NEW.delivery_id), FALSE)"""
WORK_ERROR = "'work needs a delivery on a channel that has a queue, and that queue'"

POSTGRES = [
    f"""CREATE FUNCTION words_id_of(text, text) RETURNS text LANGUAGE sql STABLE
        AS $$ SELECT {WORDS_ID.format("$1", "$2")} $$""",
    # A change of type writes the table and its indexes anew, once. An UPDATE would double them.
    """ALTER TABLE deliveries DROP CONSTRAINT payload_fits, DROP COLUMN title,
       ALTER COLUMN body TYPE text COLLATE "C" USING words_id_of(notice_id, channel)""",
    "ALTER TABLE deliveries RENAME COLUMN body TO words_id",
    "DROP FUNCTION words_id_of",
    """ALTER TABLE work DROP CONSTRAINT work_queue_check,
       ADD CONSTRAINT work_queue_check CHECK (queue IN ('chat', 'text', 'mail'))""",
    f"""CREATE OR REPLACE FUNCTION check_work() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF NOT {IS_ON_ITS_QUEUE} THEN
                RAISE EXCEPTION USING MESSAGE = {WORK_ERROR}, ERRCODE = 'check_violation';
            END IF;
            RETURN NEW;
        END $$""",
    "DROP TRIGGER work_travels ON work",
    """CREATE TRIGGER work_travels BEFORE INSERT OR UPDATE OF delivery_id, queue ON work
       FOR EACH ROW EXECUTE FUNCTION check_work()""",
]

# SQLite cannot change a check, so these tables are copied, with these changes to their SQL.
# Events go along, since dropping the old deliveries would delete those that refer to them.
SQLITE_COPIES = {
    "deliveries": {
        "    title TEXT,\n    body TEXT NOT NULL,": "    words_id TEXT NOT NULL,",
        ",\n    CONSTRAINT payload_fits CHECK "
        "(length(CAST(COALESCE(title, '') || body AS BLOB)) <= 8192)": "",
    },
    "events": {"REFERENCES deliveries": "REFERENCES new_deliveries"},
    "work": {"('chat', 'text')": "('chat', 'text', 'mail')"},
}
SQLITE_WORK_TRIGGERS = {"insert": "INSERT", "update": "UPDATE OF delivery_id, queue"}


def up(migrator: Any, db: Any) -> None:
    payload = "COALESCE(title, '') || body"
    if is_postgres := isinstance(db, PostgresqlDatabase):
        name, binary, size = 'TEXT COLLATE "C"', "BYTEA", f"octet_length({payload})"
    else:
        name, binary, size = "TEXT", "BLOB", f"length(CAST({payload} AS BLOB))"
    statements = STATEMENTS.replace(" NAME ", f" {name} ").replace(" TIME", " DOUBLE PRECISION")
    for statement in statements.replace("BINARY", binary).replace("PAYLOAD_SIZE", size).split(";"):
        db.execute_sql(statement)
    if is_postgres:
        for statement in POSTGRES:
            db.execute_sql(statement)
    else:
        _copy_sqlite_tables(db)


def _copy_sqlite_tables(db: Any) -> None:
    for name in SQLITE_WORK_TRIGGERS:
        db.execute_sql(f"DROP TRIGGER work_travels_{name}")
    indexes_and_triggers = []
    for table, changes in SQLITE_COPIES.items():
        definitions = "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql IS NOT NULL"
        found = db.execute_sql(f"{definitions} ORDER BY type <> 'table'", [table])
        definition, *others = [sql for (sql,) in found]
        indexes_and_triggers += others
        for old, new in {f"TABLE {table} (": f"TABLE new_{table} (", **changes}.items():
            assert old in definition, old
            definition = definition.replace(old, new)
        db.execute_sql(definition)
        columns = [column.name for column in db.get_columns(f"new_{table}")]
        values = ", ".join(columns).replace("words_id", WORDS_ID.format("notice_id", "channel"))
        db.execute_sql(f"INSERT INTO new_{table} SELECT {values} FROM {table}")
    for table in reversed(SQLITE_COPIES):
        db.execute_sql(f"DROP TABLE {table}")
    for table in SQLITE_COPIES:
        db.execute_sql(f"ALTER TABLE new_{table} RENAME TO {table}")
    for statement in indexes_and_triggers:
        db.execute_sql(statement)
    for name, event in SQLITE_WORK_TRIGGERS.items():
        db.execute_sql(f"""
            CREATE TRIGGER work_travels_{name} BEFORE {event} ON work WHEN NOT {IS_ON_ITS_QUEUE}
            BEGIN SELECT RAISE(ABORT, {WORK_ERROR}); END""")
