-- Distinct people in one frame and period, by region. An author counts once, in one region,
-- and is positive for a syndrome if any of their posts is. Organisations and feeds are left out.
WITH people AS (
    SELECT
        coalesce(min(nullif(p.region, 'unknown')), 'unknown') AS region,
        max(CAST(p.depression AS INTEGER)) AS depression,
        max(CAST(p.anxiety AS INTEGER)) AS anxiety,
        min(p.model_id) AS first_model,
        max(p.model_id) AS last_model
    FROM sightings s CROSS JOIN posts p
    WHERE s.frame_id = :frame_id AND s.day BETWEEN :first_day AND :last_day
        AND p.author = s.author AND p.key = s.key
    GROUP BY s.author
    HAVING sum(p.personal) >= 0
)
SELECT region, count(*), sum(depression), sum(anxiety),
    min(first_model) AS first_model, max(last_model) AS last_model
FROM people
GROUP BY region
