"""Run one of the five papers."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from moodtide.errors import MoodtideError, needs_extra
from moodtide.records import PathLike, Row
from moodtide.studies.plan import Paper, Plan

_EXPORTING = Paper.HYBRIDS, Paper.TRANSFORMERS, Paper.RESAMPLING


def study(
    name: str,
    data: PathLike,
    *,
    out: PathLike | None = None,
    export: PathLike | None = None,
    posts: Iterable[PathLike] = (),
    **options: Any,
) -> Row:
    """Write the report in `out`, and return what its JSON holds: `plan` and `sections`."""
    asked = {"paper": name, "data": data, "posts": list(posts), **options}
    try:
        plan = msgspec.convert(asked, Plan, dec_hook=lambda kind, value: kind(value))
    except msgspec.ValidationError as error:
        raise MoodtideError(f"not a study: {error}") from error
    if unknown := asked.keys() - vars(plan).keys():
        raise MoodtideError(f"a study has no option {min(unknown)!r}")
    if export and plan.paper not in _EXPORTING:
        raise MoodtideError(f"only these studies have a model to export: {', '.join(_EXPORTING)}")
    with needs_extra("studies"):
        paper = import_module(f"moodtide.studies.papers.{plan.paper}")
        from moodtide.studies.harness import Study
        from moodtide.studies.report import write_report
    folder = Path(out or f"study-{plan.paper}")
    sections = list(paper.run(Study(plan, folder, Path(export) if export else None)))
    return write_report(plan, sections, folder)
