-- Rates for periods of every length. A period with no collection has a row with no figures.
CREATE VIEW prevalence AS
SELECT p.unit, p.start, f.name AS frame, coalesce(r.region, 'all') AS region, s.syndrome,
    r.active_authors, r.positive_authors, r.rate, r.rate_low, r.rate_high,
    coalesce(r.suppressed, FALSE) AS suppressed, p.coverage, r.model
FROM periods p
JOIN frames f ON f.id = p.frame_id
CROSS JOIN (SELECT 'depression' AS syndrome UNION ALL SELECT 'anxiety') s
LEFT JOIN rates r
    ON r.frame_id = p.frame_id AND r.unit = p.unit AND r.start = p.start
    AND r.syndrome = s.syndrome AND p.coverage <> 'missing'
