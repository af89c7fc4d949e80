-- In the array's order, which is the same for every writer, so that none can deadlock.
SELECT pg_advisory_xact_lock(:space, shard) FROM unnest(CAST(:shards AS integer[])) AS shard
