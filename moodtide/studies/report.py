"""A study's findings, as one self-contained page and as JSON."""

import base64
import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import jinja2
import msgspec
from matplotlib.figure import Figure

from moodtide.records import Row
from moodtide.studies.plan import Plan

PAGE, JSON = "report.html", "report.json"
_TEMPLATE = Path(__file__).with_suffix(".html")


@dataclass(frozen=True)
class Section:
    title: str
    note: str = ""
    rows: Sequence[Row] = ()
    figure: Figure | None = None


def write_report(plan: Plan, sections: Sequence[Section], out: Path) -> Row:
    """Returns what the JSON holds."""
    findings: Row = msgspec.to_builtins(
        {
            "plan": asdict(plan),
            "sections": [{"title": s.title, "note": s.note, "rows": s.rows} for s in sections],
        },
        enc_hook=str,
    )
    template = jinja2.Template(_TEMPLATE.read_text("utf-8"), autoescape=True, trim_blocks=True)
    page = template.render(plan=findings["plan"], sections=sections, png=_png)
    out.mkdir(parents=True, exist_ok=True)
    (out / PAGE).write_text(page, encoding="utf-8")
    (out / JSON).write_bytes(msgspec.json.format(msgspec.json.encode(findings)))
    return findings


def _png(figure: Figure) -> str:
    figure.savefig(image := io.BytesIO(), format="png", dpi=110)
    return base64.b64encode(image.getvalue()).decode()
