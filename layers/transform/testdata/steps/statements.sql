-- STEPS(CONDITION)
(SELECT _below.*, _number AS `order_key`
FROM (SELECT _below.*, toUInt8(ifNull(isNull(`total`) AND NOT (0 OR _fault BETWEEN 1 AND 8 OR _check1 OR _check2 OR _check3 OR _check4 OR _check5), 0)) AS _check6
FROM (SELECT _below.*, if(extractAll(left(toString(assumeNotNull(accurateCastOrNull(_derived5, 'Date32'))), 10), '0*(\\d+)') = arraySlice(extractAll(ifNull(_derived5, ''), '0*(\\d+)'), 1, 3)
			OR toString(toYYYYMMDD(assumeNotNull(accurateCastOrNull(_derived5, 'Date32')))) = _derived5, accurateCastOrNull(_derived5, 'Date32'), NULL) AS `due`, toUInt8(ifNull(isNotNull(_derived5) AND isNull(`due`) AND _fault != 1, 0)) AS _check5
FROM (SELECT _below.*, if(0 OR _fault BETWEEN 4 AND 4 OR _check1 OR 0 OR _fault = 1 OR 0 OR _check2, NULL, (left(terms, 10)
)) AS _derived5
FROM (SELECT _below.*, if(round(round(toDecimal256OrNull(nullIf(toString(_derived3), ''), 36), 4), 4) = round(toDecimal256OrNull(nullIf(toString(_derived3), ''), 36), 4) AND abs(toDecimal256(round(toDecimal256OrNull(nullIf(toString(_derived3), ''), 36), 4), 0)) < toDecimal256('100000000000000', 0), accurateCastOrNull(round(toDecimal256OrNull(nullIf(toString(_derived3), ''), 36), 4), 'Decimal(18, 4)'), NULL) AS `share`, toUInt8(ifNull(isNotNull(_derived3) AND isNull(`share`) AND _fault != 1, 0)) AS _check4
FROM (SELECT _below.*, if(0 OR _fault BETWEEN 4 AND 4 OR _check1 OR 0 OR _fault = 1 OR 0 OR _check2, NULL, (1 / quantity
)) AS _derived3
FROM (SELECT _below.*, if(round(_derived1, 2) = _derived1 AND abs(toDecimal256(_derived1, 0)) < toDecimal256('10000000000000000', 0), accurateCastOrNull(_derived1, 'Decimal(18, 2)'), NULL) AS `total`, toUInt8(ifNull(isNotNull(_derived1) AND isNull(`total`) AND _fault != 1, 0)) AS _check3
FROM (SELECT _below.*, toUInt8(ifNull(if((_fault = 1 OR 0), 0, NOT (quantity != 0
)), 0)) AS _check1, toUInt8(ifNull(if((_fault = 1 OR 0) OR 0 OR _fault BETWEEN 4 AND 4 OR _check1, 0, NOT (price > 0
)), 0)) AS _check2, if(0 OR _fault BETWEEN 4 AND 4 OR _check1 OR 0 OR _fault = 1 OR 0 OR _check2, NULL, (price * quantity
)) AS _derived1
FROM (SELECT *, _key FROM `ods`.`rows` WHERE CONDITION) AS _below ) AS _below ) AS _below ) AS _below ) AS _below ) AS _below ) AS _below ) AS _below LEFT ANY JOIN (SELECT _key AS _numbered, _number FROM surrogates WHERE toUInt64(_key) IN (SELECT toUInt64(_key)
FROM (SELECT _below.*, toUInt8(ifNull(isNull(`total`) AND NOT (0 OR _fault BETWEEN 1 AND 8 OR _check1 OR _check2 OR _check3 OR _check4 OR _check5), 0)) AS _check6
FROM (SELECT _below.*, if(extractAll(left(toString(assumeNotNull(accurateCastOrNull(_derived5, 'Date32'))), 10), '0*(\\d+)') = arraySlice(extractAll(ifNull(_derived5, ''), '0*(\\d+)'), 1, 3)
			OR toString(toYYYYMMDD(assumeNotNull(accurateCastOrNull(_derived5, 'Date32')))) = _derived5, accurateCastOrNull(_derived5, 'Date32'), NULL) AS `due`, toUInt8(ifNull(isNotNull(_derived5) AND isNull(`due`) AND _fault != 1, 0)) AS _check5
FROM (SELECT _below.*, if(0 OR _fault BETWEEN 4 AND 4 OR _check1 OR 0 OR _fault = 1 OR 0 OR _check2, NULL, (left(terms, 10)
)) AS _derived5
FROM (SELECT _below.*, if(round(round(toDecimal256OrNull(nullIf(toString(_derived3), ''), 36), 4), 4) = round(toDecimal256OrNull(nullIf(toString(_derived3), ''), 36), 4) AND abs(toDecimal256(round(toDecimal256OrNull(nullIf(toString(_derived3), ''), 36), 4), 0)) < toDecimal256('100000000000000', 0), accurateCastOrNull(round(toDecimal256OrNull(nullIf(toString(_derived3), ''), 36), 4), 'Decimal(18, 4)'), NULL) AS `share`, toUInt8(ifNull(isNotNull(_derived3) AND isNull(`share`) AND _fault != 1, 0)) AS _check4
FROM (SELECT _below.*, if(0 OR _fault BETWEEN 4 AND 4 OR _check1 OR 0 OR _fault = 1 OR 0 OR _check2, NULL, (1 / quantity
)) AS _derived3
FROM (SELECT _below.*, if(round(_derived1, 2) = _derived1 AND abs(toDecimal256(_derived1, 0)) < toDecimal256('10000000000000000', 0), accurateCastOrNull(_derived1, 'Decimal(18, 2)'), NULL) AS `total`, toUInt8(ifNull(isNotNull(_derived1) AND isNull(`total`) AND _fault != 1, 0)) AS _check3
FROM (SELECT _below.*, toUInt8(ifNull(if((_fault = 1 OR 0), 0, NOT (quantity != 0
)), 0)) AS _check1, toUInt8(ifNull(if((_fault = 1 OR 0) OR 0 OR _fault BETWEEN 4 AND 4 OR _check1, 0, NOT (price > 0
)), 0)) AS _check2, if(0 OR _fault BETWEEN 4 AND 4 OR _check1 OR 0 OR _fault = 1 OR 0 OR _check2, NULL, (price * quantity
)) AS _derived1
FROM (SELECT *, _key FROM `ods`.`rows` WHERE CONDITION) AS _below ) AS _below ) AS _below ) AS _below ) AS _below ) AS _below ) AS _below ))) AS _surrogates
				ON _key = _numbered);

CREATE TABLE IF NOT EXISTS `ods`.`rows` (`_row` UInt64 CODEC(Delta, LZ4), `_file` UInt32, `_line` UInt64 CODEC(Delta, LZ4), `_hash` UInt64 CODEC(NONE), `_fault` UInt8, `_repaired` UInt8, `_suspect` UInt8, `_problems` Array(Tuple(String, String, String, String)), `_received` Map(UInt16, String), `id` Nullable(Int64) CODEC(T64), `day` Nullable(Date32) CODEC(T64), `price` Nullable(Decimal(18, 2)) CODEC(T64), `quantity` Nullable(Int64) CODEC(T64), `terms` Nullable(String), _key UInt128 MATERIALIZED ifNull(reinterpretAsUInt128(sipHash128ReferenceKeyed((toUInt64(0x0000000000000001), toUInt64(0x0000000000000000)), toString(`id`))), 0) CODEC(NONE)) ENGINE = MergeTree ORDER BY tuple() SETTINGS min_bytes_for_wide_part = 1000000000, max_bytes_to_merge_at_max_space_in_pool = 1, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000;

INSERT INTO `ods`.`verdicts` (_row, _file, _verdict, _failed) SELECT _row, _file, multiIf(_fault != 0, _fault, _check6, 2, _check3, 3, _check4, 3, _check5, 3, _check1, 4, _check2, 5, 0) AS _verdict, arrayFilter((_n, _flag) -> _flag, range(1, 7), [_check1, _check2, _check3, _check4, _check5, _check6]) FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE 1)) WHERE _verdict != 0;

-- Judges the rows whose key occurs twice in the batch, or is in DW already. Half of the key's
-- hash picks these few out cheaply; the whole of it then decides.
INSERT INTO `ods`.`verdicts` (_row, _file, _verdict, _met_attempt, _met_file, _met_row, _met_time)
SELECT _row, _file, _verdict,
       if(_against_old, _old_attempt, 7),
       if(_against_old, _old_file, _lead_file),
       if(_against_old, _old_row, _lead_row),
       _old_time
FROM (
    SELECT *,
           isNotNull(_old_attempt) AND _row = _lead_row AS _against_old,
           _row_hash = if(_against_old, _old_hash, _lead_hash) AS _same,
           multiIf(
               NOT _against_old AND _row = _lead_row, 0,
               _against_old AND _same, 9,
               _against_old AND (toUInt32(7), _file, _row) < _old_origin, 8,
               _against_old, 10,
               _same OR true, 8,
               7) AS _verdict
    FROM (
        SELECT _key, _row, _file, _received, _hash AS _row_hash,
               first_value(_row) OVER same_key AS _lead_row,
               first_value(_file) OVER same_key AS _lead_file,
               first_value(_row_hash) OVER same_key AS _lead_hash
        FROM sound
        WHERE toUInt64(_key) IN (
            repeated
            UNION ALL
            SELECT toUInt64(_key) FROM met)
        WINDOW same_key AS (PARTITION BY _key ORDER BY _row DESC ROWS UNBOUNDED PRECEDING)
    ) AS _batch
    LEFT ANY JOIN (
        SELECT _key AS _old_key, _hash AS _old_hash, _time AS _old_time,
               _attempt AS _old_attempt, _file AS _old_file, _row AS _old_row,
               if(_origin_attempt = 0, (_attempt, _file, _row), (_origin_attempt, _origin_file, _origin_row)) AS _old_origin
        FROM met
    ) AS _history ON _key = _old_key
)
WHERE _verdict != 0
;

SELECT _key, _hash, `day`, 7, _file, _row, 0, 0, 0 FROM (SELECT *, _key FROM `ods`.`rows` WHERE NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict != 10));

INSERT INTO `stg`.`rows` (`id`, `day`, `price`, `quantity`, `terms`, `total`, `share`, `due`, `order_key`, _attempt, _file, _row) SELECT `id`, `day`, `price`, `quantity`, `terms`, `total`, `share`, `due`, `order_key`, 7, _file, _row FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict != 10));

-- Writes each row that was turned away, with its problems from the reader, the steps and the key.
INSERT INTO `stg`.`rejects` (feed, _attempt, _file, _row, _origin_attempt, _origin_file, _origin_row, id, batch, source, line,
                          class, problems, messages, received, found, masks, row_time, _key, _masked_hash, loaded_at)
SELECT 'orders', 7, _file, _row, toUInt32(7), _file, _row,
       concat('40-', toString(_row)) AS _id, toUInt64(splitByChar('-', _id)[1]),
       multiIf(_received[65533] = '', ['it\'s.csv'][_file + 1], splitByChar(' ', _received[65535])[3] != '', _received[65533], concat(['it\'s.csv'][_file + 1], ', ', _received[65533])), _line,
       ['malformed', 'incomplete', 'invalid', 'filtered', 'invalid', 'unmatched', 'conflict', 'duplicate'][_verdict],
       arrayMap(_p -> (_p.1, _p.2, _p.3), arrayConcat(
           -- A batch that an older release has held lacks the fourth part.
           arrayMap(_p -> (_p.1, _p.2, _p.3, tupleElement(_p, 4, '')), _problems),
           arrayMap(_n -> CAST([('', 'filter', 'the filter is false: quantity != 0', '{"code":"row.filtered","args":{"filter":"quantity != 0"}}'), ('price', 'positive', 'a price can\'t be negative', '{"code":"row.rule_message","args":{"text":"a price can\'t be negative"}}'), ('total', 'type', 'the derived value is not a valid decimal(18, 2); if it has too many places, raise `scale` or set `round: true`', '{"code":"row.derived_inexact","args":{"type":"decimal(18, 2)"}}'), ('share', 'type', 'the derived value is not a valid decimal(18, 4)', '{"code":"row.derived_invalid","args":{"type":"decimal(18, 4)"}}'), ('due', 'type', 'the derived value is not a valid date', '{"code":"row.derived_invalid","args":{"type":"date"}}'), ('total', 'required', 'a value is required', '{"code":"cell.required"}')], 'Array(Tuple(String, String, String, String))')[_n], _failed),
           multiIf(_verdict = 7, [('id', 'key', 'another row has this key, with different values', '{"code":"row.conflict"}')], _verdict = 8, [('id', 'key', 'a later row has this key', '{"code":"row.later_row"}')], [])) AS _all_problems),
       arrayMap(_p -> _p.4, _all_problems),
       if(_verdict = 1, map('_raw', _received[65534]), map('id', if(mapContains(_received, 0), _received[0], ifNull(toString(`id`), '')), 'day', if(mapContains(_received, 1), _received[1], ifNull(toString(`day`), '')), 'price', if(mapContains(_received, 2), _received[2], ifNull(toDecimalString(`price`, 2), '')), 'quantity', if(mapContains(_received, 3), _received[3], ifNull(toString(`quantity`), '')), 'terms', if(mapContains(_received, 4), _received[4], ifNull(toString(`terms`), '')))),
       mapFilter((_name, _text) -> _text != '', CAST(map(), 'Map(String, String)')),
       CAST(map(), 'Map(String, String)'),
       toDateTime64(`day`, 6, 'Asia/Shanghai'), _key, NULL, fromUnixTimestamp64Micro(toInt64(2000000), 'Asia/Shanghai')
FROM STEPS(_row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict <= 8)) AS _batch
INNER JOIN (
    SELECT _row AS _judged_row, _verdict, _failed FROM `ods`.`verdicts` WHERE _verdict <= 8
) AS _judged ON _row = _judged_row
;
