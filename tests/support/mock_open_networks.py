"""Bluesky's Jetstream and a Mastodon server on loopback, as their documentation describes them."""

import json
import queue
import threading
from contextlib import contextmanager, suppress
from http import HTTPStatus
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

MASTODON_TOKEN = "a-test-token"


@contextmanager
def _serving(state, handle, answer):
    with serve(handle, "127.0.0.1", 0, process_request=answer) as server:
        state.address = f"127.0.0.1:{server.socket.getsockname()[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield state
        finally:
            state.closing = True


def _parameters(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def jetstream():
    """`oldest_us` is how far back it replays. Version 1 clamps an older cursor; 2 refuses it."""
    state = SimpleNamespace(
        events=[], cursors=[], oldest_us=0, version=1, too_slow_after=[], closing=False
    )

    def answer(connection, request):
        state.cursors.append(cursor := int(_parameters(request)["cursor"]))
        if state.version == 2 and cursor < state.oldest_us:
            return connection.respond(HTTPStatus.BAD_REQUEST, '{"error": "CursorTooOld"}')
        return None

    def handle(connection):
        cursor = max(int(_parameters(connection.request)["cursor"]), state.oldest_us)
        events = sorted(
            (e for e in state.events if e["time_us"] >= cursor), key=lambda e: e["time_us"]
        )
        cut = state.too_slow_after.pop() if state.too_slow_after else None
        with suppress(ConnectionClosed):
            for event in events[:cut]:
                connection.send(json.dumps(event))
            if cut is None:
                connection.recv()
            connection.send(json.dumps({"error": "ConsumerTooSlow"}))

    return _serving(state, handle, answer)


def mastodon():
    """`live` takes (event, payload) for the stream, or None to drop it."""
    state = SimpleNamespace(statuses=[], live=queue.Queue(), failures=[], headers={}, closing=False)

    def answer(connection, request):
        path, asked = urlsplit(request.path).path, _parameters(request)
        if state.failures:
            return connection.respond(state.failures.pop(), "{}")
        if path == "/api/v1/streaming":
            is_known = request.headers.get("Authorization") == f"Bearer {MASTODON_TOKEN}"
            return None if is_known else connection.respond(HTTPStatus.UNAUTHORIZED, "{}")
        if path == "/api/v2/instance":
            body = {"configuration": {"urls": {"streaming": f"ws://{state.address}"}}}
        else:
            tag, after, before = (
                path.rpartition("/")[2],
                int(asked["since_id"]),
                int(asked["max_id"]),
            )
            found = [
                s
                for s in state.statuses
                if f"#{tag}" in s["content"] and after < int(s["id"]) < before
            ]
            body = sorted(found, key=lambda status: -int(status["id"]))[
                : min(40, int(asked["limit"]))
            ]
        response = connection.respond(HTTPStatus.OK, json.dumps(body))
        response.headers.update(state.headers)
        return response

    def handle(connection):
        tag = json.loads(connection.recv())["tag"]
        while not state.closing:
            with suppress(queue.Empty):
                if (item := state.live.get(timeout=0.1)) is None:
                    return
                event, payload = item
                payload = payload if event == "delete" else json.dumps(payload)
                connection.send(
                    json.dumps({"stream": ["hashtag", tag], "event": event, "payload": payload})
                )

    return _serving(state, handle, answer)
