"""The ids that Slack knows people by."""

import re

USER_ID = re.compile(r"[UW][A-Za-z0-9_-]{1,63}")


def parse_member_id(given: str) -> str:
    if not USER_ID.fullmatch(id := given.strip()):
        raise ValueError("must be a member ID, such as U0123456789")
    return id


def masked(id: str) -> str:
    return f"{id[:1]}•••{id[4:][-3:]}"
