CREATE VIEW prevalence_daily AS
SELECT start AS day, frame, region, measure AS syndrome, active_authors, positive_authors,
    rate, rate_low, rate_high, change, change_low, change_high,
    corrected, corrected_low, corrected_high, reliability,
    suppressed, suppressed_because, coverage, series_break, model
FROM prevalence_history
WHERE unit = 'day' AND known_until = '9999-12-31' AND measure IN ('depression', 'anxiety')
