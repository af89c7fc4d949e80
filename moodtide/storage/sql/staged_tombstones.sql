-- The staged authors and posts that have been erased.
SELECT t.pseudonym FROM staged i CROSS JOIN tombstones t WHERE t.pseudonym = i.author
UNION
SELECT t.pseudonym FROM staged i CROSS JOIN tombstones t WHERE t.pseudonym = i.key
