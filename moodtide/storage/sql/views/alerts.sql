-- One row for each episode that has ever raised an alert.
CREATE VIEW alerts AS
SELECT alert_id, author, syndrome, raised_at, onset,
    CASE WHEN standing THEN 'open' ELSE 'withdrawn' END AS status,
    reason, case_id, region, priority, model, created_at, updated_at, seq
FROM episodes
