CREATE VIEW symptom_weekly AS
SELECT start AS week, frame, region, measure AS symptom, active_authors, positive_authors,
    rate, rate_low, rate_high, change, change_low, change_high,
    corrected, corrected_low, corrected_high, reliability,
    suppressed, suppressed_because, coverage, series_break, model
FROM prevalence_history
WHERE unit = 'week' AND known_until = '9999-12-31' AND measure NOT IN ('depression', 'anxiety')
