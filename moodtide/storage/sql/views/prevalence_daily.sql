CREATE VIEW prevalence_daily AS
SELECT start AS day, frame, region, syndrome, active_authors, positive_authors,
    rate, rate_low, rate_high, suppressed, coverage, model
FROM prevalence
WHERE unit = 'day'
