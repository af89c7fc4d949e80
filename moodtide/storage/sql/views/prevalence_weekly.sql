CREATE VIEW prevalence_weekly AS
SELECT start AS week, frame, region, syndrome, active_authors, positive_authors,
    rate, rate_low, rate_high, suppressed, coverage, model
FROM prevalence
WHERE unit = 'week'
