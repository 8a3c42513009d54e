-- STEPS(CONDITION)
(SELECT *, _key FROM `ods`.`rows` WHERE CONDITION);

CREATE TABLE IF NOT EXISTS `ods`.`rows` (`_row` UInt64 CODEC(Delta, LZ4), `_file` UInt32, `_line` UInt64 CODEC(Delta, LZ4), `_hash` UInt64 CODEC(NONE), `_fault` UInt8, `_repaired` UInt8, `_suspect` UInt8, `_problems` Array(Tuple(String, String, String, String)), `_received` Map(UInt16, String), `card` Nullable(String), `amount` Nullable(Int64) CODEC(T64), _key UInt128 MATERIALIZED ifNull(toUInt128OrNull(splitByChar(' ', _received[65535])[4]), ifNull(reinterpretAsUInt128(sipHash128ReferenceKeyed((toUInt64(0x0000000000000001), toUInt64(0x0000000000000000)), toString(`card`))), 0)) CODEC(NONE)) ENGINE = MergeTree ORDER BY tuple() SETTINGS min_bytes_for_wide_part = 1000000000, max_bytes_to_merge_at_max_space_in_pool = 1, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000;

INSERT INTO `ods`.`verdicts` (_row, _file, _verdict, _failed) SELECT _row, _file, _fault AS _verdict, [] FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE 1)) WHERE _verdict != 0;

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
           isNotNull(_old_attempt) AND 1 AS _against_old,
           _row_hash = if(_against_old, _old_hash, _lead_hash) AS _same,
           multiIf(
               NOT _against_old AND _row = _lead_row, 0,
               _same OR false, 8,
               7) AS _verdict
    FROM (
        SELECT _key, _row, _file, _received, ifNull(toUInt64OrNull(splitByChar(' ', _received[65535])[5]), _hash) AS _row_hash,
               first_value(_row) OVER same_key AS _lead_row,
               first_value(_file) OVER same_key AS _lead_file,
               first_value(_row_hash) OVER same_key AS _lead_hash
        FROM sound
        WHERE toUInt64(_key) IN (
            repeated
            UNION ALL
            SELECT toUInt64(_key) FROM met)
        WINDOW same_key AS (PARTITION BY _key ORDER BY (CAST('[2]', 'Array(UInt32)')[_file + 1], CAST('[0]', 'Array(UInt32)')[_file + 1], ifNull(toUInt64OrNull(splitByChar(' ', _received[65535])[1]), _row))  ROWS UNBOUNDED PRECEDING)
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

SELECT _key, ifNull(toUInt64OrNull(splitByChar(' ', _received[65535])[5]), _hash), fromUnixTimestamp64Micro(toInt64(CAST('[1000000]', 'Array(Int64)')[_file + 1]), 'Asia/Shanghai'), 7, _file, _row, CAST('[2]', 'Array(UInt32)')[_file + 1], CAST('[0]', 'Array(UInt32)')[_file + 1], ifNull(toUInt64OrNull(splitByChar(' ', _received[65535])[1]), _row) FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict != 10));

INSERT INTO `stg`.`rows` (`card`, `amount`, `_loaded_at`, _attempt, _file, _row) SELECT if(splitByChar(' ', _received[65535])[5] = '', overlayUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''), repeat('*', toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) - (toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) > 10) * 10), 1 + (toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) > 10) * 6), `card`), `amount`, fromUnixTimestamp64Micro(toInt64(CAST('[1000000]', 'Array(Int64)')[_file + 1]), 'Asia/Shanghai'), 7, _file, _row FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict != 10));

-- Writes each row that was turned away, with its problems from the reader, the steps and the key.
INSERT INTO `stg`.`rejects` (feed, _attempt, _file, _row, _origin_attempt, _origin_file, _origin_row, id, batch, source, line,
                          class, problems, messages, received, found, masks, row_time, _key, _masked_hash, loaded_at)
SELECT 'payments', 7, _file, _row, CAST('[2]', 'Array(UInt32)')[_file + 1], CAST('[0]', 'Array(UInt32)')[_file + 1], ifNull(toUInt64OrNull(splitByChar(' ', _received[65535])[1]), _row),
       if(splitByChar(' ', _received[65535])[3] = '', concat('40-', toString(_row)), splitByChar(' ', _received[65535])[3]) AS _id, toUInt64(splitByChar('-', _id)[1]),
       multiIf(_received[65533] = '', ['it\'s.csv'][_file + 1], splitByChar(' ', _received[65535])[3] != '', _received[65533], concat(['it\'s.csv'][_file + 1], ', ', _received[65533])), _line,
       ['malformed', 'incomplete', 'invalid', 'filtered', 'invalid', 'unmatched', 'conflict', 'duplicate'][_verdict],
       arrayMap(_p -> (_p.1, _p.2, _p.3), arrayConcat(
           -- A batch that an older release has held lacks the fourth part.
           arrayMap(_p -> (_p.1, _p.2, _p.3, tupleElement(_p, 4, '')), _problems),
           arrayMap(_n -> CAST([], 'Array(Tuple(String, String, String, String))')[_n], _failed),
           multiIf(_verdict = 7, [('card', 'key', 'another row has this key, with different values', '{"code":"row.conflict"}')], _verdict = 8, [('card', 'key', 'repeats another row', '{"code":"row.duplicate"}')], [])) AS _all_problems),
       arrayMap(_p -> _p.4, _all_problems),
       if(_verdict = 1, map('_raw', _received[65534]), map('card', if(mapContains(_received, 0), _received[0], ifNull(toString(`card`), '')), 'amount', if(mapContains(_received, 1), _received[1], ifNull(toString(`amount`), '')))),
       mapFilter((_name, _text) -> _text != '', CAST(map(), 'Map(String, String)')),
       mapUpdate(CAST(map('card', ifNull(if(splitByChar(' ', _received[65535])[5] = '', overlayUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''), repeat('*', toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) - (toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) > 10) * 10), 1 + (toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) > 10) * 6), `card`), if(if(mapContains(_received, 0), _received[0], ifNull(toString(`card`), '')) = '', '', '***'))), 'Map(String, String)'), mapFromArrays(arrayMap(_n -> ['card', 'amount'][toUInt16(_n)], extractAll(splitByChar(' ', _received[65535])[8], '\\d+')), arrayMap(_name -> '***', arrayMap(_n -> ['card', 'amount'][toUInt16(_n)], extractAll(splitByChar(' ', _received[65535])[8], '\\d+'))))),
       toDateTime64(fromUnixTimestamp64Micro(toInt64(CAST('[1000000]', 'Array(Int64)')[_file + 1]), 'Asia/Shanghai'), 6, 'Asia/Shanghai'), _key, toUInt64OrNull(splitByChar(' ', _received[65535])[5]), fromUnixTimestamp64Micro(toInt64(CAST('[1000000]', 'Array(Int64)')[_file + 1]), 'Asia/Shanghai')
FROM STEPS(_row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict <= 8)) AS _batch
INNER JOIN (
    SELECT _row AS _judged_row, _verdict, _failed FROM `ods`.`verdicts` WHERE _verdict <= 8
) AS _judged ON _row = _judged_row
;
