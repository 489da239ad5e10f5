import io
import json

from handbell.broadcast.run import Broadcast
from notices.people_file import PeopleFile
from notices.request import parse_request

SENT_WORDS = """
    SELECT notices.name, deliveries.id FROM deliveries JOIN notices ON notices.id = notice_id
    WHERE deliveries.status <> 'skipped'
"""


def phone(number):
    return f"+1202{2000000 + number}"


def table(count, text="hello"):
    return "person,phone,text\n" + "".join(f"u{n},{phone(n)},{text} {n}\n" for n in range(count))


def prepared(site, csv, stores=True, **fields):
    document = {"type": "sms", "batch": "b", "to": [{"person": "anyone"}], **fields}
    request = parse_request(json.dumps(document).encode())
    return Broadcast(site.service, request, PeopleFile(io.StringIO(csv, newline="")), stores)


def broadcast(site, csv, stores=True, **fields):
    """In this process. Returns its tally, and its remarks by line."""
    run = prepared(site, csv, stores, **fields)
    remarks = []
    run.run(remarks.extend)
    return run.tally, dict(remarks)


def words_by_person(site):
    found = site.sql(SENT_WORDS)
    assert len(found) == len(dict(found))
    return {person: site.words(id).body for person, id in found}


def notices(site):
    return site.sql("SELECT count(*) FROM notices")[0][0]
