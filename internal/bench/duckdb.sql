-- The job of the feed cards: every row kept with its verdict, keys unique, devices looked up, cards masked, history sorted, and a daily rollup.
BEGIN;
CREATE TEMP TABLE typed AS
SELECT row_number() OVER () AS line, txn_id, try_cast("at" AS TIMESTAMP) AS "at", card_no, device_id, try_cast(merchant_id AS BIGINT) AS merchant_id,
    try_cast(txn_type AS BIGINT) AS txn_type, channel, try_cast(amount AS DECIMAL(18, 2)) AS amount, currency, status,
    CASE WHEN try_cast("at" AS TIMESTAMP) IS NULL OR try_cast(amount AS DECIMAL(18, 2)) IS NULL THEN concat_ws(',', "at", amount) END AS received
FROM read_csv(getenv('CARDS'), header = true, all_varchar = true, delim = ',');
CREATE TABLE devices AS FROM read_csv('reference/devices.csv', header = true, all_varchar = true);
CREATE TEMP VIEW judged AS
SELECT typed.*, org_id, CASE WHEN received IS NOT NULL OR amount < 0 THEN 'invalid' WHEN org_id IS NULL THEN 'unmatched' END AS class
FROM typed LEFT JOIN devices USING (device_id);
CREATE TEMP TABLE repeated AS SELECT txn_id, min(line) AS first FROM judged WHERE class IS NULL GROUP BY txn_id HAVING count(*) > 1;
CREATE TABLE rejects AS
SELECT judged.* REPLACE (coalesce(class, 'duplicate') AS class) FROM judged LEFT JOIN repeated USING (txn_id) WHERE class IS NOT NULL OR line > first;
CREATE TABLE cards AS
SELECT * EXCLUDE (received, class) REPLACE (card_no[:6] || repeat('*', length(card_no) - 10) || card_no[-4:] AS card_no)
FROM judged ANTI JOIN rejects USING (line) ORDER BY org_id, "at";
CREATE TABLE daily AS
SELECT "at"::DATE AS day, org_id, channel, count(*) AS attempts, count(*) FILTER (status = '00') AS txns, sum(amount) FILTER (status = '00') AS amount
FROM cards GROUP BY ALL;
COMMIT;
SELECT count(*), (sum(amount) * 100)::BIGINT, (SELECT count(*) FROM rejects) FROM cards;
