"""X API v2 on loopback, as its documentation describes it, with faults on request."""

import json
import queue
import re
import threading
import time
from collections import Counter, deque
from contextlib import suppress
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

TOKEN = "a-test-token"
DROP = "drop the connection"
_DEFAULT_FIELDS = {"id", "text", "edit_history_tweet_ids"}
_STREAMS = "/2/tweets/search/stream", "/2/tweets/sample/stream"


class _RefusalError(Exception):
    pass


def _seconds(time):
    return datetime.fromisoformat(time).timestamp()


def _matches(query, post):
    text = " ".join(re.findall(r"\w+", (post.get("note_tweet") or post)["text"].lower()))
    phrases = re.findall(r'"(.*?)"', query.lower())
    language = re.search(r"lang:(\w+)", query)
    return any(p in text for p in phrases) and (not language or post["lang"] == language[1])


class MockX(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts = []  # flattened
        self.faults = deque()  # each answers one request: DROP, None, or (status, body, headers)
        self.live = queue.Queue()  # for the stream: a post, raw bytes, or DROP
        self.rules = {}
        self.gone = set()  # ids of deleted posts and closed accounts
        self.changed = {}  # the action and reason that compliance gives for other ids
        self.requests = []
        self.served = 0
        self.connections = 0
        self.jobs = []
        self.rule_ids = count(1)
        self.delay_seconds = 0
        self.closing = False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing = True
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        with suppress(ConnectionError):  # a client that was killed
            raise

    def answer(self, method, path, parameters, body):
        match method, path.split("/")[2:]:
            case "GET", ["tweets", "counts", reach]:
                days = Counter(p["created_at"][:10] for p in self._search(parameters, reach))
                starts = {
                    max(f"{day}T00:00:00Z", parameters["start_time"]): n for day, n in days.items()
                }
                return {
                    "data": [{"start": start, "tweet_count": n} for start, n in starts.items()],
                    "meta": {"total_tweet_count": days.total()},
                }
            case "GET", ["tweets", "search", "recent" | "all" as reach]:
                return self._page(self._search(parameters, reach), parameters, "next_token")
            case "GET", ["users", id, "tweets"] if id in self.gone:
                return {
                    "errors": [{"title": "Not Found Error", "resource_type": "user", "value": id}]
                }
            case "GET", ["users", id, "tweets"]:
                theirs = [post for post in self._within(parameters) if post["author_id"] == id]
                return self._page(theirs, parameters, "pagination_token")
            case "GET", ["tweets", "search", "stream", "rules"]:
                rules = [{"id": id} | rule for id, rule in self.rules.items()]
                return {"meta": {"result_count": len(rules)}} | ({"data": rules} if rules else {})
            case "POST", ["tweets", "search", "stream", "rules"]:
                change = json.loads(body)
                for id in change.get("delete", {}).get("ids", ()):
                    del self.rules[id]
                self.rules |= {str(next(self.rule_ids)): rule for rule in change.get("add", ())}
                return {"meta": {"summary": {}}}
            case "POST", ["compliance", "jobs"]:
                storage = f"{self.url}/storage/{len(self.jobs)}"
                job = {"id": str(len(self.jobs)), "upload_url": storage, "download_url": storage}
                self.jobs.append({"job": job, "ids": []})
                return {"data": job | {"status": "created"}}
            case "GET", ["compliance", "jobs", id]:
                return {"data": self.jobs[int(id)]["job"] | {"status": "complete"}}
        raise _RefusalError("no such endpoint")

    def shaped(self, posts, parameters):
        """Only the fields and expansions that were asked for."""
        fields = _DEFAULT_FIELDS | set(parameters.get("tweet.fields", "").split(","))
        data = [{name: post[name] for name in fields & post.keys()} for post in posts]
        users = {post["author_id"]: post.get("author", {"id": post["author_id"]}) for post in posts}
        self.served += len(posts)
        expanded = "author_id" in parameters.get("expansions", "")
        return {"data": data} | ({"includes": {"users": list(users.values())}} if expanded else {})

    def _within(self, parameters):
        start, end = (_seconds(parameters[name]) for name in ("start_time", "end_time"))
        if start >= end:
            raise _RefusalError("'start_time' must be before 'end_time'")
        posts = [post for post in self.posts if start <= _seconds(post["created_at"]) < end]
        return sorted(posts, key=lambda post: post["created_at"], reverse=True)

    def _search(self, parameters, reach):
        if len(parameters["query"]) > (1024 if reach == "all" else 512):
            raise _RefusalError("the query is too long")
        if reach == "recent" and _seconds(parameters["start_time"]) < time.time() - 7 * 86_400:
            raise _RefusalError("'start_time' must be within the last seven days")
        if _seconds(parameters["end_time"]) > time.time() - 10:
            raise _RefusalError("'end_time' must be at least 10 seconds before the request")
        return [post for post in self._within(parameters) if _matches(parameters["query"], post)]

    def _page(self, posts, parameters, token):
        size, first = int(parameters.get("max_results", 10)), int(parameters.get(token, 0))
        if not 10 <= size <= 100:
            raise _RefusalError("'max_results' is out of range")
        page = posts[first : first + size]
        meta = {"result_count": len(page)}
        meta |= {"next_token": str(first + size)} if first + size < len(posts) else {}
        return {"meta": meta} | (self.shaped(page, parameters) if page else {})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _handle(self):
        x, url = self.server, urlsplit(self.path)
        parameters = dict(parse_qsl(url.query))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        x.requests.append((url.path, self.headers.get("Authorization")))
        time.sleep(x.delay_seconds)
        if fault := x.faults and x.faults.popleft():
            self.close_connection = fault == DROP
            if fault != DROP:
                self._send(*fault)
        elif url.path.startswith("/storage/"):
            self._store(x.jobs[int(url.path.rpartition("/")[2])], body)
        elif self.headers.get("Authorization") != f"Bearer {TOKEN}":
            self._send(401, {"title": "Unauthorized", "status": 401})
        elif url.path in _STREAMS:
            self._stream(parameters, filtered="search" in url.path)
        else:
            try:
                self._send(200, x.answer(self.command, url.path, parameters, body))
            except _RefusalError as refusal:
                self._send(400, {"errors": [{"message": str(refusal)}], "title": "Invalid Request"})

    do_GET = do_POST = do_PUT = _handle  # noqa: N815

    def _store(self, job, body):
        job["ids"] += body.decode().split()
        gone = [{"id": id, "action": "delete"} for id in job["ids"] if id in self.server.gone]
        gone += [{"id": id} | why for id, why in self.server.changed.items() if id in job["ids"]]
        self._send(200, "".join(f"{json.dumps(line)}\n" for line in gone))

    def _send(self, status, body, headers=()):
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def _stream(self, parameters, filtered):
        x = self.server
        x.connections += 1
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.close_connection = True
        while not x.closing:
            try:
                item = x.live.get(timeout=0.1)
            except queue.Empty:
                continue
            if item == DROP:
                return
            if isinstance(item, dict):
                rules = [rule for rule in x.rules.values() if _matches(rule["value"], item)]
                if filtered and not rules:
                    continue
                message = x.shaped([item], parameters)
                message |= {"data": message["data"][0], "matching_rules": rules}
                item = json.dumps(message).encode()
            self.wfile.write(b"%x\r\n%s\r\n\r\n" % (len(item) + 2, item))

    def log_message(self, *_):
        pass
