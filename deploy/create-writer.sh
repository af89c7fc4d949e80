#!/bin/sh
# Postgres runs this once, on a new volume. The services log in as this user, which owns nothing.
psql -v ON_ERROR_STOP=1 -v password="$WRITER_PASSWORD" -U "$POSTGRES_USER" <<'SQL'
CREATE ROLE moodtide_writer NOLOGIN;
CREATE ROLE pipeline LOGIN PASSWORD :'password' IN ROLE moodtide_writer;
SQL
