"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "audit_entries",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("alert_id", sa.BigInteger(), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("audit_by_alert", "audit_entries", ["alert_id"], unique=False)
    op.create_table(
        "author_days",
        sa.Column("frame_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("day", sa.Date(), autoincrement=False, nullable=False),
        sa.Column("authors", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("frame_id", "day"),
    )
    op.create_table(
        "awaited_batches",
        sa.Column("batch_id", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("frame_id", sa.Integer(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
    )
    op.create_table(
        "batches",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("arrived_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "corrections",
        sa.Column("author", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("author", "key"),
    )
    op.create_table(
        "courses",
        sa.Column("author", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("until", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("author"),
    )
    op.create_table(
        "day_volumes",
        sa.Column("frame_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("day", sa.Date(), autoincrement=False, nullable=False),
        sa.Column("posts", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("frame_id", "day"),
    )
    op.create_table(
        "dirty_days",
        sa.Column("frame_id", sa.Integer(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
    )
    op.create_table(
        "episodes",
        sa.Column("alert_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("case_id", sa.BigInteger(), nullable=False),
        sa.Column("author", sa.BigInteger(), nullable=False),
        sa.Column("syndrome", sa.Text(), nullable=False),
        sa.Column("onset", sa.DateTime(timezone=True), nullable=False),
        sa.Column("raised_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_positive_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_positive_key", sa.BigInteger(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("priority", sa.Text(), nullable=False),
        sa.Column("region", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("standing", sa.Boolean(), nullable=False),
        sa.Column("quiet", sa.Boolean(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.Column("assignee", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("alert_id"),
    )
    op.create_index("episodes_by_author", "episodes", ["author"], unique=False)
    op.create_index("episodes_by_case", "episodes", ["case_id"], unique=False)
    op.create_index("episodes_by_seq", "episodes", ["seq"], unique=True)
    op.create_table(
        "evidence",
        sa.Column("author", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("arrived_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("author", "key"),
    )
    op.create_index("evidence_by_arrival", "evidence", ["arrived_at"], unique=False)
    op.create_table(
        "frames",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("aggregate_only", sa.Boolean(), nullable=False),
        sa.Column("query", sa.Text(), nullable=True),
        sa.Column("matches_per_second", sa.Double(), nullable=True),
        sa.Column("counted_until", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "headcounts",
        sa.Column("frame_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("unit", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("start", sa.Date(), autoincrement=False, nullable=False),
        sa.Column("region", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("first_model", sa.Integer(), nullable=False),
        sa.Column("last_model", sa.Integer(), nullable=False),
        sa.Column("active", sa.BigInteger(), nullable=False),
        sa.Column("posts", sa.BigInteger(), nullable=False),
        sa.Column("depression", sa.BigInteger(), nullable=False),
        sa.Column("anxiety", sa.BigInteger(), nullable=False),
        sa.Column("depressed_mood", sa.BigInteger(), nullable=False),
        sa.Column("disturbed_sleep", sa.BigInteger(), nullable=False),
        sa.Column("fatigue", sa.BigInteger(), nullable=False),
        sa.Column("loss_of_interest", sa.BigInteger(), nullable=False),
        sa.Column("guilt", sa.BigInteger(), nullable=False),
        sa.Column("poor_concentration", sa.BigInteger(), nullable=False),
        sa.Column("appetite_change", sa.BigInteger(), nullable=False),
        sa.Column("suicidal_thoughts", sa.BigInteger(), nullable=False),
        sa.Column("worry", sa.BigInteger(), nullable=False),
        sa.Column("panic_attack", sa.BigInteger(), nullable=False),
        sa.Column("diagnosis_or_treatment", sa.BigInteger(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("unfamiliar", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("frame_id", "unit", "start", "region"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "heartbeats",
        sa.Column("component", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("overdue_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("healthy", sa.Boolean(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("component"),
    )
    op.create_table(
        "installation",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("key_fingerprint", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("last_seq", sa.BigInteger(), nullable=False),
        sa.Column("needs_scrub", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "job_entries",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("job_entries_by_job", "job_entries", ["job", "started_at"], unique=False)
    op.create_table(
        "ledger_entries",
        sa.Column("frame_id", sa.Integer(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index("ledger_by_time", "ledger_entries", ["recorded_at"], unique=False)
    op.create_table(
        "models",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("sensitivity", sa.Double(), nullable=False),
        sa.Column("specificity", sa.Double(), nullable=False),
        sa.Column("error_rates", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("version"),
    )
    op.create_table(
        "notice_cursors",
        sa.Column("destination", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("destination"),
    )
    op.create_table(
        "notices",
        sa.Column("seq", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("alert_id", sa.BigInteger(), nullable=True),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_table(
        "periods",
        sa.Column("frame_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("unit", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("start", sa.Date(), autoincrement=False, nullable=False),
        sa.Column("coverage", sa.Text(), nullable=False),
        sa.Column("sampled_fraction", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("frame_id", "unit", "start"),
    )
    op.create_table(
        "posts",
        sa.Column("author", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=True),
        sa.Column("cues", sa.Integer(), nullable=False),
        sa.Column("symptoms", sa.Integer(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("personal", sa.SmallInteger(), nullable=False),
        sa.Column("unfamiliar", sa.SmallInteger(), nullable=False),
        sa.Column("depression", sa.Boolean(), nullable=False),
        sa.Column("anxiety", sa.Boolean(), nullable=False),
        sa.Column("region", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("author", "key"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "positive_posts",
        "posts",
        ["author", "at"],
        unique=False,
        sqlite_where=sa.text("fingerprint IS NOT NULL"),
        postgresql_where=sa.text("fingerprint IS NOT NULL"),
    )
    op.create_table(
        "rates",
        sa.Column("frame_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("unit", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("start", sa.Date(), autoincrement=False, nullable=False),
        sa.Column("known_until", sa.Date(), autoincrement=False, nullable=False),
        sa.Column("region", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("measure", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("known_from", sa.Date(), nullable=False),
        sa.Column("active_authors", sa.BigInteger(), nullable=True),
        sa.Column("positive_authors", sa.BigInteger(), nullable=True),
        sa.Column("rate", sa.Double(), nullable=True),
        sa.Column("rate_low", sa.Double(), nullable=True),
        sa.Column("rate_high", sa.Double(), nullable=True),
        sa.Column("change", sa.Double(), nullable=True),
        sa.Column("change_low", sa.Double(), nullable=True),
        sa.Column("change_high", sa.Double(), nullable=True),
        sa.Column("corrected", sa.Double(), nullable=True),
        sa.Column("corrected_low", sa.Double(), nullable=True),
        sa.Column("corrected_high", sa.Double(), nullable=True),
        sa.Column("reliability", sa.Text(), nullable=True),
        sa.Column("suppressed_because", sa.Text(), nullable=True),
        sa.Column("coverage", sa.Text(), nullable=False),
        sa.Column("series_break", sa.Text(), nullable=True),
        sa.Column("model", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("frame_id", "unit", "start", "known_until", "region", "measure"),
        sqlite_with_rowid=False,
    )
    op.create_index("rates_by_region", "rates", ["region", "unit", "measure"], unique=False)
    op.create_table(
        "sealed_weeks",
        sa.Column("frame_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("monday", sa.Date(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("frame_id", "monday"),
    )
    op.create_table(
        "sightings",
        sa.Column("frame_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("author", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("frame_id", "day", "author", "key"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "signal_runs",
        sa.Column("frame_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("region", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("syndrome", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("first_day", sa.Date(), autoincrement=False, nullable=False),
        sa.Column("last_day", sa.Date(), nullable=False),
        sa.Column("peak_day", sa.Date(), nullable=False),
        sa.Column("observed", sa.BigInteger(), nullable=False),
        sa.Column("expected", sa.BigInteger(), nullable=False),
        sa.Column("explained_by", sa.Text(), nullable=True),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("frame_id", "region", "syndrome", "first_day"),
    )
    op.create_table(
        "spans",
        sa.Column("frame_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("start_at", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("end_at", sa.BigInteger(), nullable=False),
        sa.Column("sampled_seconds", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("frame_id", "start_at"),
    )
    op.create_table(
        "spending",
        sa.Column("day", sa.Date(), autoincrement=False, nullable=False),
        sa.Column("frame_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("posts", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("day", "frame_id"),
    )
    op.create_table(
        "tokens",
        sa.Column("hash", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("user_name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("hash"),
    )
    op.create_table(
        "tombstones",
        sa.Column("pseudonym", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("pseudonym"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "users",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("name"),
    )
    op.execute("INSERT INTO installation (id, last_seq) VALUES (1, 0)")
