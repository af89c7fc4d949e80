"""Episodes, as a pure function of an author's posts. A decision at a time reads none after it."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import accumulate

from scipy.special import bdtrc, expit

from moodtide.aggregator.accounts import PER_LOG_ODDS
from moodtide.aggregator.copies import are_near_copies
from moodtide.aggregator.rule import Rule
from moodtide.periods import DAY_SECONDS, moment
from moodtide.records import SYMPTOM_BITS, Cue, Episode, Observation, Syndrome

_COPIES_REMEMBERED = 100  # an author's latest distinct positives, which bounds the comparisons
_HIGH_PRIORITY_DAYS = 5


def find_episodes(author: str, history: Sequence[Observation], rule: Rule) -> list[Episode]:
    """`history` is every stored post of the author, in time order."""
    timeline = _Timeline(history)
    episodes = []
    for syndrome in Syndrome:
        for run in _runs(_distinct_positives(history, syndrome, rule), rule):
            if episode := _episode_in(run, author, syndrome, timeline, rule):
                episodes.append(episode)
    return episodes


class _Timeline:
    """Answers questions about all of an author's posts up to a time."""

    def __init__(self, history: Sequence[Observation]) -> None:
        self._times = [post.at for post in history]
        self._personal = list(accumulate(post.personal for post in history))

    def volume(self, since: int, until: int) -> int:
        return bisect_right(self._times, until) - bisect_left(self._times, since)

    def personal(self, at: int) -> float:
        """The probability that the author is a person."""
        posts = bisect_right(self._times, at)
        return float(expit(self._personal[posts - 1] / posts / PER_LOG_ODDS))


def _distinct_positives(
    history: Sequence[Observation], syndrome: Syndrome, rule: Rule
) -> Iterator[Observation]:
    seen: deque[int] = deque(maxlen=_COPIES_REMEMBERED)
    for post in history:
        if (
            getattr(post, syndrome)
            and post.confidence
            >= (rule.min_confidence_if_disclosed if _discloses(post) else rule.min_confidence)
            and not any(are_near_copies(post.fingerprint, earlier) for earlier in seen)
        ):
            seen.append(post.fingerprint)
            yield post


def _runs(positives: Iterator[Observation], rule: Rule) -> list[list[Observation]]:
    """Split at each quiet spell. A run holds at most one episode."""
    runs: list[list[Observation]] = []
    for post in positives:
        if not runs or post.at - runs[-1][-1].at > rule.quiet_days * DAY_SECONDS:
            runs.append([])
        runs[-1].append(post)
    return runs


def _episode_in(
    run: list[Observation], author: str, syndrome: Syndrome, timeline: _Timeline, rule: Rule
) -> Episode | None:
    """The episode is raised at the first post whose window meets the rule."""
    times = [post.at for post in run]
    days = sorted({at // DAY_SECONDS for at in times})
    for last, post in enumerate(run):
        since = post.at - rule.window_days * DAY_SECONDS
        first = bisect_left(times, since)
        positives = last - first + 1
        first_day, last_day = times[first] // DAY_SECONDS, post.at // DAY_SECONDS
        positive_days = bisect_right(days, last_day) - bisect_left(days, first_day)
        if positives < rule.min_posts or positive_days < rule.min_days:
            continue
        volume = timeline.volume(since, post.at)
        # The binomial tail: this many positives or more, were every one of them the model's error.
        chance = bdtrc(positives - 1, volume, post.false_positive_rate)
        if chance > rule.max_chance or timeline.personal(post.at) < rule.min_personal:
            continue
        disclosure = "; the bio discloses a condition" if _discloses(post) else ""
        return Episode(
            author=author,
            syndrome=syndrome,
            onset=moment(times[first]),
            raised_at=moment(post.at),
            last_positive_at=moment(run[-1].at),
            last_positive_key=run[-1].key,
            reason=(
                f"{positives} of {volume} posts in {rule.window_days} days reported {syndrome}, "
                f"on {positive_days} different days{disclosure}"
            ),
            priority=_priority(run[first:]),
            region=post.region,
            model=post.model,
        )
    return None


def _discloses(post: Observation) -> bool:
    return bool(post.cues & Cue.BIO_DISCLOSES.value)


def _priority(positives: Sequence[Observation]) -> str:
    if any(post.symptoms & SYMPTOM_BITS["suicidal_thoughts"] for post in positives):
        return "urgent"
    days = {post.at // DAY_SECONDS for post in positives}
    return "high" if len(days) >= _HIGH_PRIORITY_DAYS else "normal"
