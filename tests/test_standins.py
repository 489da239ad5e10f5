"""The stand-ins behave like the providers, and fail in just the way they are told to."""

import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from email.utils import parsedate_to_datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import httpx
import pytest
from slack_sdk import WebClient

from handbell.standins import SlackStandIn, TwilioStandIn, faults, sign
from tests.support.waiting import free_port, wait_until

MARK = {"event_type": "handbell_sent", "event_payload": {"id": "7"}}
ACCOUNT = "/2010-04-01/Accounts/AC1"


@pytest.fixture
def slack():
    with SlackStandIn() as standin:
        yield standin


@pytest.fixture
def twilio():
    with TwilioStandIn() as standin:
        yield standin


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        fields = dict(parse_qsl(body, keep_blank_values=True))
        self.server.received.append((self.path, fields, self.headers["X-Twilio-Signature"]))
        self.send_response(self.server.answers.pop(0) if self.server.answers else 204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.shutdown()


def client(standin, **options):
    # Nothing here uses TLS, and loading the certificates is slow.
    return httpx.Client(base_url=standin.url, trust_env=False, verify=False, **options)


def post(slack, text="hello", channel="C1", token="a", timeout=10, **more):
    with client(slack, headers={"Authorization": f"Bearer {token}"}, timeout=timeout) as http:
        return http.post("chat.postMessage", json={"channel": channel, "text": text, **more})


def ask(slack, method, token="a", **form):
    with client(slack, headers={"Authorization": f"Bearer {token}"} if token else {}) as http:
        return http.post(method, data=form).json()


def history(slack, channel="C1", **form):
    return ask(slack, "conversations.history", channel=channel, **form)


def texts(page):
    return [message["text"] for message in page["messages"]]


def open_post(slack):
    body = json.dumps({"channel": "C1", "text": "hello"})
    connection = socket.create_connection(("127.0.0.1", slack.port), timeout=10)
    connection.sendall(
        "POST /api/chat.postMessage HTTP/1.1\r\nAuthorization: Bearer a\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
    )
    return connection


def create(twilio, token="stand-in-token", **changes):
    form = {"To": "+12025550143", "From": "+12025550100", "Body": "hello", **changes}
    with client(twilio, auth=("AC1", token)) as http:
        return http.post(f"{ACCOUNT}/Messages.json", data=form)


def fetch(twilio, path):
    with client(twilio, auth=("AC1", twilio.auth_token)) as http:
        return http.get(f"{ACCOUNT}{path}.json").json()


def test_slacks_own_client_can_post_and_read_back(slack):
    sdk = WebClient("a", base_url=slack.url, retry_handlers=[])
    sdk.proxy = None
    sent = sdk.chat_postMessage(channel="C1", text="hello", metadata=MARK)
    [found] = sdk.conversations_history(channel="C1", include_all_metadata=True)["messages"]
    assert (found["ts"], found["metadata"]) == (sent["ts"], MARK)
    assert found["bot_id"] == sdk.auth_test()["bot_id"]
    assert [(call.method, call.status) for call in slack.calls] == [
        ("chat.postMessage", 200),
        ("conversations.history", 200),
        ("auth.test", 200),
    ]


def test_the_same_post_twice_over_one_connection_is_stored_twice(slack):
    with client(slack, headers={"Authorization": "Bearer a"}) as http:
        answers = [http.post("chat.postMessage", json={"channel": "C1", "text": "x"}) for _ in "12"]
    assert answers[0].extensions["network_stream"] is answers[1].extensions["network_stream"]
    assert slack.posts[0].ts < slack.posts[1].ts


def test_each_token_has_a_workspace_of_its_own(slack):
    post(slack, token="b")
    assert texts(history(slack)) == []
    assert ask(slack, "auth.test")["bot_id"] != ask(slack, "auth.test", token="b")["bot_id"]
    assert ask(slack, "auth.test", token=None)["error"] == "not_authed"


def test_slack_refuses_unknown_channels_and_empty_text(slack):
    assert post(slack, channel="general").json()["error"] == "channel_not_found"
    assert post(slack, text="").json()["error"] == "no_text"
    assert slack.posts == []


def test_a_post_to_a_user_lands_in_their_conversation(slack):
    conversation = ask(slack, "conversations.open", users="U1")["channel"]["id"]
    assert post(slack, channel="U1").json()["channel"] == conversation
    assert texts(history(slack, conversation)) == ["hello"]
    assert history(slack, "U1")["error"] == "channel_not_found"


def test_text_over_4000_utf16_units_becomes_several_messages(slack):
    post(slack, "🔔" * 2000)
    post(slack, "a" + "🔔" * 2000)
    assert [len(stored.text) for stored in slack.posts] == [2000, 2000, 1]


def test_metadata_is_dropped_with_a_warning_when_invalid_or_when_told_to(slack):
    invalid = post(slack, metadata={**MARK, "event_type": "has.dot"})
    slack.fail(faults.Unmarked())
    for answer in (invalid.json(), post(slack, metadata=MARK).json()):
        assert answer["warning"] == "invalid_metadata_schema"
        assert "metadata" not in answer["message"]


def test_history_hides_the_payload_unless_asked(slack):
    post(slack, metadata=MARK)
    assert history(slack)["messages"][0]["metadata"] == {"event_type": "handbell_sent"}


def test_history_pages_newest_first_between_exclusive_bounds(slack):
    stamps = [slack.add_post("a", "C1", str(number)) for number in range(5)]
    slack.page_size = 2
    bounds = {"oldest": stamps[0], "latest": stamps[4]}
    first = history(slack, **bounds)
    second = history(slack, cursor=first["response_metadata"]["next_cursor"], **bounds)
    assert (texts(first), first["has_more"]) == (["3", "2"], True)
    assert (texts(second), second["has_more"]) == (["1"], False)
    assert texts(history(slack, oldest=stamps[0] + "1")) == []
    assert slack.posts == []


def test_history_needs_its_scope_and_membership_but_posting_does_not(slack):
    slack.not_member.add("C1")
    slack.scopes = {"chat:write", "channels:history"}
    assert history(slack)["error"] == "not_in_channel"
    assert history(slack, "G1")["error"] == "missing_scope"
    assert post(slack).headers["x-oauth-scopes"] == "channels:history,chat:write"
    assert len(slack.posts) == 1


def test_clock_skew_moves_both_ts_and_date(slack):
    slack.clock_skew = -3600
    answer = post(slack)
    date = parsedate_to_datetime(answer.headers["Date"]).timestamp()
    assert [float(answer.json()["ts"]), date] == pytest.approx([time.time() - 3600] * 2, abs=30)


def test_rules_match_in_order_until_used_up_and_then_the_picker_decides(slack):
    slack.fail(faults.Refuse("first"), channel="C2", token="a", containing="ell")
    slack.fail(faults.Refuse("second"), times=None, channel="C2")
    slack.fault_picker = lambda call: faults.Refuse("picked")
    errors = [post(slack, channel=name).json()["error"] for name in ("C1", "C2", "C2", "C2")]
    assert errors == ["picked", "first", "second", "second"]
    slack.heal()
    assert post(slack, channel="C2").json()["error"] == "picked"


def test_hooks_run_before_and_after_storing(slack):
    seen = []
    slack.on_call = slack.on_stored = lambda _: seen.append(len(slack.posts))
    post(slack)
    assert seen == [0, 1]


def test_an_echoing_refusal_quotes_the_token_and_the_text(slack, twilio):
    slack.fail(faults.Refuse("invalid_auth", echo=True))
    twilio.fail(faults.Refuse(21610, echo=True))
    for answer in (post(slack, token="stand-in-token"), create(twilio)):
        assert "stand-in-token" in answer.text
        assert "hello" in answer.text


@pytest.mark.parametrize("retry_after", ["2", "junk", None])
def test_a_rate_limit_carries_its_header_verbatim(slack, retry_after):
    slack.fail(faults.RateLimit(retry_after))
    answer = post(slack)
    assert (answer.status_code, answer.headers.get("Retry-After")) == (429, retry_after)


@pytest.mark.parametrize("stored", [True, False])
def test_raw_answers_and_drops_store_the_post_only_if_told_to(slack, stored):
    slack.fail(faults.RawAnswer(500, b"<html>", stored, (("X-Why", "test"),)))
    slack.fail(faults.Drop(stored))
    answer = post(slack)
    assert (answer.status_code, answer.text, answer.headers["X-Why"]) == (500, "<html>", "test")
    with pytest.raises(httpx.RemoteProtocolError):
        post(slack)
    assert len(slack.posts) == 2 * stored


def test_release_answers_hundreds_of_hanging_calls_but_not_abandoned_ones(slack):
    slack.fail(faults.Hang(stored=False), times=None)
    with ExitStack() as stack:
        abandoned, *waiting = [stack.enter_context(open_post(slack)) for _ in range(300)]
        wait_until(lambda: slack.in_flight == 300)
        abandoned.close()
        wait_until(lambda: slack.in_flight == 299)
        slack.release()
        assert all(b"200 OK" in connection.recv(4096) for connection in waiting)
    assert (len(slack.posts), slack.in_flight, slack.most_in_flight) == (299, 0, 300)


def test_a_stored_hanging_post_is_not_stored_again_on_release(slack):
    slack.fail(faults.Hang(stored=True))
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(post, slack)
        wait_until(lambda: slack.posts)
        slack.release()
        assert [answer.result().json()["ts"]] == [stored.ts for stored in slack.posts]


def test_latency_and_dripping_each_take_their_time(slack):
    slack.latency = 0.1
    slack.fail(faults.Drip(0.2))
    began = time.monotonic()
    assert post(slack).json()["ok"]
    assert time.monotonic() - began >= 0.29


def test_a_stopped_standin_cuts_and_refuses_connections_then_comes_back(slack):
    slack.fail(faults.Hang(stored=True))
    with open_post(slack) as hanging:
        wait_until(lambda: slack.posts)
        slack.stop()
        assert hanging.recv(1) == b""
    with pytest.raises(httpx.ConnectError):
        post(slack)
    slack.start()
    assert (texts(history(slack)), slack.in_flight) == (["hello"], 0)


def test_what_is_not_http_gets_a_400(slack):
    with socket.create_connection(("127.0.0.1", slack.port), timeout=10) as connection:
        connection.sendall(b"nonsense\r\n\r\n")
        assert connection.recv(4096).startswith(b"HTTP/1.1 400")


def test_signatures_match_twilios():
    fields = {"To": "+15550001111", "MessageSid": "SM123", "MessageStatus": "delivered"}
    url = "https://example.com/hooks/twilio?attempt=a1"
    assert sign("testtoken", url, fields) == "Snxw/Vt82h244fxkMb+DEColHyM="


@pytest.mark.parametrize(
    ("changes", "status", "code"),
    [
        ({"token": "wrong"}, 401, 20003),
        ({"To": ""}, 400, 21604),
        ({"To": "202 555 0143"}, 400, 21211),
        ({"From": ""}, 400, 21603),
        ({"Body": ""}, 400, 21602),
        ({"Body": "🔔" * 801}, 400, 21617),
        ({"ValidityPeriod": "36001"}, 400, 20001),
        ({"StatusCallback": "not a URL"}, 400, 21609),
    ],
)
def test_twilio_refuses_a_bad_request(twilio, changes, status, code):
    answer = create(twilio, **changes)
    assert (answer.status_code, answer.json()["code"], twilio.messages) == (status, code, [])


def test_a_text_can_be_fetched_as_its_status_moves_on(twilio):
    twilio.receipts = ("sent", "undelivered")
    created = create(twilio).json()
    assert created["status"] == "queued"
    wait_until(lambda: fetch(twilio, f"/Messages/{created['sid']}")["error_code"] == 30003)
    assert fetch(twilio, "/Messages/SM0")["code"] == 20404
    assert fetch(twilio, "")["status"] == "active"


def test_signed_callbacks_follow_even_a_dropped_answer(twilio, receiver):
    twilio.fail(faults.Drop(stored=True))
    with pytest.raises(httpx.RemoteProtocolError):
        create(twilio, StatusCallback=f"{receiver.url}/hook?attempt=1#rc=2")
    wait_until(lambda: twilio.callback_statuses == [204, 204])
    assert [fields["MessageStatus"] for _, fields, _ in receiver.received] == ["sent", "delivered"]
    for path, fields, signature in receiver.received:
        assert path == "/hook?attempt=1"
        assert signature == sign(twilio.auth_token, receiver.url + path, fields)


@pytest.mark.parametrize(("fragment", "tries"), [("", 1), ("#rc=2&rp=5xx", 3)])
def test_a_5xx_is_retried_only_as_often_as_the_url_asks(twilio, receiver, fragment, tries):
    twilio.receipts, twilio.receipts_first, twilio.retry_delay = ("sent",), True, 0
    receiver.answers = [503] * 5
    assert create(twilio, StatusCallback=f"{receiver.url}/{fragment}").json()["status"] == "queued"
    assert twilio.callback_statuses == [503] * tries


def test_a_report_through_a_proxy_is_signed_for_the_public_url(twilio, receiver):
    public = f"https://localhost:{free_port()}/hook?attempt=1"
    twilio.receipts, twilio.callback_via = (), receiver.url
    assert twilio.report(create(twilio, StatusCallback=public).json()["sid"], "failed") == 204
    [(_, fields, signature)] = receiver.received
    assert (fields["ErrorCode"], signature) == ("30003", sign(twilio.auth_token, public, fields))


def test_callbacks_go_to_other_hosts_only_if_they_are_named(twilio, receiver):
    # 127.1 leads to the receiver, but is not written as an address that counts as loopback.
    url = f"http://127.1:{receiver.server_port}/"
    twilio.receipts_first = True
    sid = create(twilio, StatusCallback=url).json()["sid"]
    with pytest.raises(ValueError, match="callback_hosts"):
        twilio.report(sid, "sent")
    assert receiver.received == []
    with TwilioStandIn(callback_hosts={"127.1"}) as allowed:
        create(allowed, StatusCallback=url)
        wait_until(lambda: allowed.callback_statuses == [204, 204])


def test_receipts_cut_off_by_a_stop_follow_the_next_start(twilio):
    twilio.receipt_delay = 60
    create(twilio)
    twilio.stop()
    twilio.receipt_delay = 0
    twilio.start()
    wait_until(lambda: twilio.messages[0].status == "delivered")
