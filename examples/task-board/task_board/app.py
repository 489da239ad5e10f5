"""The board's routes."""

import os
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Literal, get_args
from urllib.parse import parse_qsl

from fastapi import Cookie, Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.templating import Jinja2Templates

from handbell_client import Handbell, HandbellError, InvalidWebhook, verify_webhook
from task_board import outbox
from task_board.database import create_tables, transaction

HANDBELL_URL = os.environ["HANDBELL_URL"]
WEBHOOK_SECRET = os.environ["WEBHOOK_SECRET"]

# The outbox and the bell both try again by themselves, so one call need not try for long.
handbell = Handbell(HANDBELL_URL, os.environ["HANDBELL_KEY"], retry_seconds=2)
templates = Jinja2Templates(Path(__file__).parent)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    create_tables()
    with handbell, outbox.sending(handbell):
        yield


async def raw_body(request: Request) -> bytes:
    return await request.body()


app = FastAPI(lifespan=lifespan, openapi_url=None)

Member = Literal["editor", "writer"]
MEMBERS = get_args(Member)
Body = Annotated[bytes, Depends(raw_body)]
# Anyone can set this cookie. In your application, the user comes from your own sign-in.
User = Annotated[Member, Cookie()]


@app.get("/as/{member}")
def switch_user(member: Member) -> Response:
    response = RedirectResponse("/", 303)
    response.set_cookie("user", member)
    return response


@app.get("/")
def show_board(request: Request, user: User = "editor") -> Response:
    outcomes = defaultdict(list)
    with transaction() as db:
        tasks = db.execute("SELECT * FROM tasks ORDER BY rowid DESC").fetchall()
        # Webhooks come in any order, so their own times put them in line.
        for outcome in db.execute("SELECT * FROM outcomes ORDER BY at, channel"):
            outcomes[outcome["task_id"]].append(outcome)
    page = {"user": user, "members": MEMBERS, "tasks": tasks, "outcomes": outcomes}
    return templates.TemplateResponse(request, "board.html", page | {"handbell": HANDBELL_URL})


@app.post("/tasks")
def add_task(body: Body, user: User = "editor") -> Response:
    """This does not call Handbell, so it works while Handbell is down."""
    form = dict(parse_qsl(body.decode(errors="replace")))
    id, title, assignee = uuid.uuid4().hex, form.get("title"), form.get("assignee")
    if not title or assignee not in MEMBERS:
        raise HTTPException(422, "A task needs a title, and a member to do it.")
    with transaction() as db:
        db.execute("INSERT INTO tasks VALUES (?, ?, ?)", (id, title, assignee))
        outbox.add(
            db,
            key=id,
            type="task_assigned",
            to=[{"person": assignee}],
            data={"task": id, "title": title, "author": user},
        )
    return RedirectResponse("/", 303)


@app.post("/bell-token")
def make_bell_token(user: User = "editor") -> dict[str, str]:
    """The bell gets a token for this user's inbox alone. Our key never reaches a browser."""
    try:
        return {"token": handbell.token(user)["token"]}
    except HandbellError as error:
        raise HTTPException(503, f"Handbell gave no token: {error.code}") from error


@app.post("/webhooks/handbell", status_code=204)
def receive_webhook(request: Request, body: Body) -> None:
    try:
        event = verify_webhook(body, request.headers, WEBHOOK_SECRET)
    except InvalidWebhook as error:
        raise HTTPException(400, str(error)) from error
    subject, _, status = event["type"].partition(".")
    if subject != "delivery":
        return
    with transaction() as db:
        # An event can come twice. Its id is the primary key, so the second is ignored.
        db.execute(
            "INSERT OR IGNORE INTO outcomes SELECT ?, id, ?, ?, ? FROM tasks WHERE id = ?",
            (
                event["id"],
                event["data"]["channel"],
                status,
                event["timestamp"],
                event["data"]["key"],
            ),
        )
