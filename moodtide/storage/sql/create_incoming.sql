-- The identities of the posts being written. It lasts as long as the connection.
CREATE TEMPORARY TABLE IF NOT EXISTS incoming (author TEXT, key TEXT, at BIGINT)
