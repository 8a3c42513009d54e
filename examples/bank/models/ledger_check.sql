-- A side that lacks a line counts as 0 there, so that the line differs too.
SELECT day, branch, kind, sum(booked) AS in_ledger, sum(posted) AS in_details, in_ledger - in_details AS difference
FROM (
    SELECT day, branch, kind, total AS booked, 0 AS posted FROM ledger
    UNION ALL
    SELECT day, branch, kind, 0 AS booked, amount AS posted FROM txns
)
GROUP BY day, branch, kind
