-- A fault that runs past midnight counts on both days.
SELECT day, device_id,
       sum(dateDiff('minute', greatest(began, toDateTime64(day, 6)), least(ended, toDateTime64(day + 1, 6)))) AS minutes_down
FROM faults
ARRAY JOIN arrayDistinct([toDate32(began), toDate32(ended)]) AS day
GROUP BY day, device_id
