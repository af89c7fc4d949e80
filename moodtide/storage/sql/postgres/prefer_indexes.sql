-- Writers join a small batch to large tables whose statistics lag behind a load. Left to itself,
-- the planner scans those tables for every batch.
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
SET LOCAL enable_seqscan = off
