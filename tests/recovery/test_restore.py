"""A backup holds open deliveries that were sent after it was taken."""

import shutil
import time

from handbell.views import timestamp
from storage import database


def test_after_a_restore_nothing_goes_twice_and_what_never_went_can_be_retried(embedded):
    data, backup = embedded.folder / ".handbell", embedded.folder / "backup"
    sent_since = embedded.queue("sent since")
    never_sent = embedded.queue(type="sms", to=[{"person": "u1", "phone": "+12025550143"}])
    scheduled = embedded.queue("scheduled", send_at=timestamp(time.time() + 3600))
    database.close_database()
    shutil.copytree(data, backup)
    embedded.cli("pause", "--channel", "text")
    with embedded.worker():
        embedded.wait_for(sent_since, "delivered")
    database.close_database()
    shutil.rmtree(data)
    shutil.copytree(backup, data)

    lost_at = ("--lost-at", timestamp(time.time()))
    assert "2 would be failed" in embedded.cli("restored", *lost_at).stdout
    assert embedded.delivery(sent_since).status == "queued"
    failed = embedded.json("restored", *lost_at, "--yes")
    assert [(one["id"], one["reason"]) for one in failed] == [
        (sent_since, "restored"),
        (never_sent, "restored"),
    ]
    assert embedded.json("retry", "--status", "failed", "--yes") == []
    [retry] = embedded.json("retry", "--reason", "restored", "--channel", "text", "--yes")
    with embedded.worker():
        embedded.wait_for(retry["id"], "delivered")
    assert embedded.texts() == ["sent since"]
    assert embedded.delivery(scheduled).status == "queued"


def test_the_time_of_the_loss_needs_an_offset(embedded):
    assert "no offset" in embedded.cli("restored", "--lost-at", "2027-01-04 09:30", exit=2).stderr
