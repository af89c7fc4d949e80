-- Distinct people in one frame and period, by region. An author counts once, in one region, and is
-- positive for whatever any of their posts is. Organisations and feeds are left out.
INSERT INTO headcounts (
    frame_id, unit, start, region, first_model, last_model, active, posts, depression, anxiety,
    depressed_mood, disturbed_sleep, fatigue, loss_of_interest, guilt, poor_concentration,
    appetite_change, suicidal_thoughts, worry, panic_attack, diagnosis_or_treatment,
    confidence, unfamiliar
)
SELECT :frame_id, :unit, :date, region, min(first_model), max(last_model), count(*),
    -- Capped, so that a few busy authors do not set everyone's chance of a false positive.
    sum(CASE WHEN posts < 10 THEN posts ELSE 10 END),
    sum(depression), sum(anxiety),
    sum(m), sum(s), sum(f), sum(h), sum(g), sum(c), sum(p), sum(x), sum(w), sum(k), sum(t),
    sum(confidence), sum(unfamiliar)
FROM (
    SELECT
        coalesce(max(nullif(region, 'unknown')), 'unknown') AS region,
        min(model_id) AS first_model, max(model_id) AS last_model, count(*) AS posts,
        max(CAST(depression AS INTEGER)) AS depression, max(CAST(anxiety AS INTEGER)) AS anxiety,
        avg(confidence) AS confidence, avg(unfamiliar) AS unfamiliar,
        -- The symptoms' bits, under their codes. SQLite has no bitwise aggregate.
        max(symptoms >> 0 & 1) AS m, max(symptoms >> 1 & 1) AS s, max(symptoms >> 2 & 1) AS f,
        max(symptoms >> 3 & 1) AS h, max(symptoms >> 4 & 1) AS g, max(symptoms >> 5 & 1) AS c,
        max(symptoms >> 6 & 1) AS p, max(symptoms >> 7 & 1) AS x, max(symptoms >> 8 & 1) AS w,
        max(symptoms >> 9 & 1) AS k, max(symptoms >> 10 & 1) AS t
    FROM sightings CROSS JOIN posts
    WHERE frame_id = :frame_id AND day BETWEEN :first_day AND :last_day
        AND posts.author = sightings.author AND posts.key = sightings.key
    GROUP BY sightings.author
    HAVING sum(personal) >= 0
) people
GROUP BY region
