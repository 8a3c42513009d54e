-- The bank earns 0.50 on its own cards, and 3.00 on any other.
SELECT toDate32(at) AS day, device_id, count() AS txns,
       sum(toDecimal64(if(own_card, '0.50', '3.00'), 2)) AS fees
FROM (
    SELECT at, device_id, agent_type = 1 AS own_card FROM north WHERE response = '00'
    UNION ALL
    SELECT at, device_id, issuer = 'ONUS' AS own_card FROM south WHERE state = 'OK'
)
GROUP BY day, device_id
