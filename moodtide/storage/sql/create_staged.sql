-- The identities of the posts being written. It lasts as long as the connection.
CREATE TEMPORARY TABLE IF NOT EXISTS staged (author BIGINT, key BIGINT, at BIGINT)
