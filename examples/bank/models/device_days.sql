-- Every device has a row for each day of business, also if nobody used it.
WITH days AS (SELECT DISTINCT day FROM device_txns)
SELECT days.day AS day, d.device_id AS device_id, d.org_id AS org_id, d.capacity AS capacity,
       ifNull(t.txns, 0) AS txns,
       ifNull(t.fees, 0) AS fees,
       d.daily_cost + ifNull(c.charge, 0) AS cost,
       ifNull(f.minutes_down, 0) AS minutes_down
FROM days
CROSS JOIN devices AS d
LEFT JOIN device_txns AS t ON t.day = days.day AND t.device_id = d.device_id
LEFT JOIN device_faults AS f ON f.day = days.day AND f.device_id = d.device_id
LEFT JOIN cash_loads AS c ON c.day = days.day AND c.device_id = d.device_id
