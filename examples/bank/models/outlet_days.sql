SELECT d.day AS day, d.org_id AS org_id, o.org AS org,
       sum(d.fees - d.cost) AS profit,
       count() * 24 * 60 AS minutes,
       minutes - sum(d.minutes_down) AS minutes_up,
       sum(d.txns) AS txns,
       sum(d.capacity) AS capacity
FROM device_days AS d
LEFT JOIN organisations AS o ON o.org_id = d.org_id
GROUP BY day, org_id, org
