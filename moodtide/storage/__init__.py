"""Tables, migrations, views and bulk writes, the same for SQLite and Postgres."""
