"""Refuses a parameter that takes one value and is given twice."""

from collections import Counter

from fastapi import Request

from handbell.pages.filters import LISTS
from notices.errors import Refusal
from notices.validation import quoted


async def refuse_repeats(request: Request) -> None:
    may_repeat = LISTS if request.scope["path"] == "/deliveries" else ()
    for name, times in Counter(name for name, _ in request.query_params.multi_items()).items():
        if times > 1 and name not in may_repeat:
            raise Refusal(f"the address gives {quoted(name)} {times} values, and it takes one")
