-- The incoming authors and posts that have been erased.
SELECT t.pseudonym FROM incoming i CROSS JOIN tombstones t WHERE t.pseudonym = i.author
UNION
SELECT t.pseudonym FROM incoming i CROSS JOIN tombstones t WHERE t.pseudonym = i.key
