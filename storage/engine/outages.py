"""Tells an outage, which may pass, from a bug, which will not.

A cause is always in our own words. The driver's can quote the URL or a row.
"""

import sqlite3

import peewee
import psycopg2
from playhouse.pool import MaxConnectionsExceeded

FULL = "its disk is full"
READ_ONLY = "it is read-only"
STANDBY = "it is a read-only standby"
SHARED_SESSIONS = "a pooler in transaction mode is in the way; use session mode"
NO_ANSWER = "it did not answer"
POOL_IS_BUSY = "all of this process's connections to it are busy"
_LOCKED = "a lock was held for too long"
_DAMAGED = "its data is damaged"
_DISK_FAULT = "its disk cannot be read or written, and may be full"
_NO_MEMORY = "it is out of memory"
# The transaction met another, or took too long. It has certainly been rolled back.
_CONTENTION = ("40001", "40P01", "55P03", "57014")


class Outage(Exception):
    """One that Handbell found by itself. Its text is the cause."""


ERRORS = (Outage, MaxConnectionsExceeded, peewee.PeeweeException, psycopg2.Error, sqlite3.Error)

# A whole SQLSTATE, or the two characters of its class.
_BY_SQLSTATE = {
    "08": "the connection was lost",
    "25006": READ_ONLY,
    "25P03": "it ended a transaction that had stood still",
    "26000": SHARED_SESSIONS,  # A statement that we prepared is missing,
    "42P05": SHARED_SESSIONS,  # or one that we did not is there.
    "40001": "two transactions were in conflict",
    "40P01": "two transactions were in deadlock",
    "42501": "its user lacks a privilege",
    "53": "it is short of resources",
    "53100": FULL,
    "53200": _NO_MEMORY,
    "55P03": _LOCKED,
    "57": "it ended the connection",
    "57014": "a statement took too long, or was cancelled",
    "58": _DISK_FAULT,
    "XX001": _DAMAGED,
    "XX002": _DAMAGED,
}
# libpq gives no SQLSTATE for a failure to connect.
_BY_WORDS = {
    "authentication failed": "it refused the login",
    "no password supplied": "it wants a password",
    "certificate": "its certificate, or ours, was not accepted",
    "does not exist": "the database or its user does not exist",
    "could not translate host name": "its host name does not resolve",
    "hot standby mode": STANDBY,
    "Connection refused": "the connection was refused",
    "too many clients": "it has too many connections",
    "No space left": FULL,
}
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_LOCKED: _LOCKED,
    sqlite3.SQLITE_PROTOCOL: _LOCKED,
    sqlite3.SQLITE_CANTOPEN: "its file cannot be opened",
    sqlite3.SQLITE_PERM: "its file cannot be opened",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_IOERR: _DISK_FAULT,
    sqlite3.SQLITE_NOTADB: "its file is not an SQLite database",
    sqlite3.SQLITE_READONLY: READ_ONLY,
}


def cause_of(error: BaseException) -> str | None:
    """None for a bug."""
    error = _unwrapped(error)
    if isinstance(error, Outage):
        return str(error)
    if isinstance(error, MaxConnectionsExceeded):
        return POOL_IS_BUSY
    if isinstance(error, psycopg2.Error):
        return _postgres_cause(error)
    # The low byte is the primary code.
    return _BY_SQLITE_CODE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)


def is_contention(error: BaseException) -> bool:
    return getattr(_unwrapped(error), "pgcode", None) in _CONTENTION


def _unwrapped(error: BaseException) -> BaseException:
    while wrapped := getattr(error, "orig", None):  # Peewee wraps the driver's error.
        error = wrapped
    return error


def _postgres_cause(error: psycopg2.Error) -> str | None:
    if error.pgcode:
        return _BY_SQLSTATE.get(error.pgcode) or _BY_SQLSTATE.get(error.pgcode[:2])
    if type(error) in (psycopg2.OperationalError, psycopg2.InterfaceError, psycopg2.DatabaseError):
        return next((_BY_WORDS[words] for words in _BY_WORDS if words in str(error)), NO_ANSWER)
    return None
