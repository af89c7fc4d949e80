"""A Mastodon server's hashtag timelines and stream.

It hands over the server's own JSON, so that live statuses and saved ones go through one reader.
Mastodon.py would first turn each into typed objects, which that reader has no use for.
"""

from collections.abc import Generator, Iterator, Sequence
from typing import Any
from urllib.parse import quote

import requests

from moodtide.errors import MoodtideError, PassingError
from moodtide.ingest.sockets import gathered
from moodtide.ingest.urls import require_private
from moodtide.periods import Span

_PAGE_STATUSES = 40  # the most that a server gives
_ID_SHIFT = 16  # a status's id is its time in milliseconds, above 16 other bits


class MastodonClient:
    def __init__(self, server: str, token: str) -> None:
        self._server = server.rstrip("/") if "://" in server else f"https://{server}"
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._session = requests.Session()
        require_private(self._server)

    def tagged(self, tag: str, span: Span) -> Iterator[list[Any]]:
        """Pages of the span's statuses, the newest first."""
        after, before = (1_000 * at << _ID_SHIFT for at in span)
        while page := self._get(
            f"/api/v1/timelines/tag/{quote(tag, safe='')}",
            since_id=after - 1,
            max_id=before,
            limit=_PAGE_STATUSES,
        ):
            yield page
            before = min(before - 1, *(int(status["id"]) for status in page))

    def stream(self, tags: Sequence[str]) -> Generator[list[Any], None, None]:
        """Groups of messages. A large server streams from another host, which it names."""
        url = self._get("/api/v2/instance")["configuration"]["urls"]["streaming"]
        require_private(url)
        opening = [{"type": "subscribe", "stream": "hashtag", "tag": tag} for tag in tags]
        return gathered(
            f"{url}/api/v1/streaming", "Mastodon", headers=self._headers, opening=opening
        )

    def _get(self, path: str, **parameters: int) -> Any:
        try:
            response = self._session.get(
                self._server + path, params=parameters, headers=self._headers, timeout=30
            )
            if 400 <= response.status_code < 500 and response.status_code != 429:
                raise MoodtideError(
                    f"Mastodon refused with {response.status_code}: does it need a token?"
                )
            response.raise_for_status()
            return response.json()
        except requests.RequestException as error:
            raise PassingError(f"Mastodon: {error}") from error
