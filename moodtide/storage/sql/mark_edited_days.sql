-- An edit changes the day it left and the day it moves to, in every frame that saw the post.
INSERT INTO dirty_days (frame_id, day)
SELECT s.frame_id, changed.day
FROM sightings s CROSS JOIN (SELECT :old_day AS day UNION SELECT :day) changed
WHERE s.frame_id IN (SELECT id FROM frames)
    AND s.day = :old_day AND s.author = :author AND s.key = :key
