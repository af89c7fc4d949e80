"""Text expires by arrival time, so an old archive's evidence can be reviewed too."""

from datetime import datetime
from typing import Annotated

import msgspec
import sqlalchemy as sa

from moodtide.records import DAY_SECONDS
from moodtide.storage.database import statement
from moodtide.storage.tables import corrections, evidence

_Days = Annotated[int, msgspec.Meta(ge=0, le=365)]


class Retention(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    text_days: _Days = 30
    open_case_text_days: _Days = 180


def expire_text(connection: sa.Connection, retention: Retention, now: datetime) -> int:
    """Delete the evidence that is due, and return how many texts that was."""
    cutoffs = {
        "cutoff": int(now.timestamp()) - retention.text_days * DAY_SECONDS,
        "open_case_cutoff": int(now.timestamp()) - retention.open_case_text_days * DAY_SECONDS,
    }
    expired = connection.execute(statement("expire_text"), cutoffs).rowcount
    has_text = sa.exists().where(
        *(evidence.c[name] == corrections.c[name] for name in ("author", "key"))
    )
    connection.execute(corrections.delete().where(~has_text))
    return expired
