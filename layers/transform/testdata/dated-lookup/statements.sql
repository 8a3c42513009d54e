-- STEPS(CONDITION)
(SELECT _below.*, toUInt8(ifNull(isNull(`org`) AND NOT (0 OR _fault BETWEEN 1 AND 8 OR _check1), 0)) AS _check2, ifNull(reinterpretAsUInt128(sipHash128ReferenceKeyed((toUInt64(0x0000000000000001), toUInt64(0x0000000000000000)), toString(`org`))), 0) AS _key
FROM (SELECT _below.*, if(ifNull(ifNull(toUnixTimestamp64Micro(toDateTime64(`at`, 6, 'Asia/Shanghai')), toUnixTimestamp64Micro(now64(6))) BETWEEN _start AND _end, 0), _take0, NULL) AS `org`, toUInt8(ifNull(NOT (ifNull(ifNull(toUnixTimestamp64Micro(toDateTime64(`at`, 6, 'Asia/Shanghai')), toUnixTimestamp64Micro(now64(6))) BETWEEN _start AND _end, 0)) AND NOT (_fault = 1 OR 0 OR _fault BETWEEN 4 AND 4 OR (isNull(`device`) OR isNull(`at`)) AND (0 OR _fault BETWEEN 1 AND 8)), 0)) AS _check1
FROM (SELECT * FROM `ods`.`rows` WHERE CONDITION) AS _below ASOF LEFT JOIN (SELECT 1 AS _entry, `device` AS _match0, toInt64(ifNull(toUnixTimestamp64Micro(toDateTime64(`since`, 6, 'Asia/Shanghai')), -9223372036854775808)) AS _start, toInt64(ifNull(toUnixTimestamp64Micro(toDateTime64(addDays(nullIf(`until`, toDate32('2299-12-31')), 1), 6, 'Asia/Shanghai')) - 1, 9223372036854775807)) AS _end, `org` AS _take0 FROM devices) AS _dictionary ON `device` = _match0 AND ifNull(toUnixTimestamp64Micro(toDateTime64(`at`, 6, 'Asia/Shanghai')), toUnixTimestamp64Micro(now64(6))) >= _start) AS _below );

CREATE TABLE IF NOT EXISTS `ods`.`rows` (`_row` UInt64 CODEC(Delta, LZ4), `_file` UInt32, `_line` UInt64 CODEC(Delta, LZ4), `_hash` UInt64 CODEC(NONE), `_fault` UInt8, `_repaired` UInt8, `_suspect` UInt8, `_problems` Array(Tuple(String, String, String, String)), `_received` Map(UInt16, String), `device` Nullable(String), `at` Nullable(DateTime64(6, 'Asia/Shanghai')) CODEC(T64)) ENGINE = MergeTree ORDER BY tuple() SETTINGS min_bytes_for_wide_part = 1000000000, max_bytes_to_merge_at_max_space_in_pool = 1, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000;

INSERT INTO `ods`.`verdicts` (_row, _file, _verdict, _failed) SELECT _row, _file, multiIf(_fault != 0, _fault, _check2, 2, _check1, 6, 0) AS _verdict, arrayFilter((_n, _flag) -> _flag, range(1, 3), [_check1, _check2]) FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE 1)) WHERE _verdict != 0;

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
        SELECT _key, _row, _file, _received, _hash AS _row_hash,
               first_value(_row) OVER same_key AS _lead_row,
               first_value(_file) OVER same_key AS _lead_file,
               first_value(_row_hash) OVER same_key AS _lead_hash
        FROM sound
        WHERE toUInt64(_key) IN (
            repeated
            UNION ALL
            SELECT toUInt64(_key) FROM met)
        WINDOW same_key AS (PARTITION BY _key ORDER BY _row  ROWS UNBOUNDED PRECEDING)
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

SELECT _key, _hash, `at`, 7, _file, _row, 0, 0, 0 FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict != 10));

INSERT INTO `stg`.`rows` (`device`, `at`, `org`, _attempt, _file, _row) SELECT `device`, `at`, `org`, 7, _file, _row FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict != 10));

-- Writes each row that was turned away, with its problems from the reader, the steps and the key.
INSERT INTO `stg`.`rejects` (feed, _attempt, _file, _row, _origin_attempt, _origin_file, _origin_row, id, batch, source, line,
                          class, problems, messages, received, found, masks, row_time, _key, _masked_hash, loaded_at)
SELECT 'faults', 7, _file, _row, toUInt32(7), _file, _row,
       concat('40-', toString(_row)) AS _id, toUInt64(splitByChar('-', _id)[1]),
       multiIf(_received[65533] = '', ['it\'s.csv'][_file + 1], splitByChar(' ', _received[65535])[3] != '', _received[65533], concat(['it\'s.csv'][_file + 1], ', ', _received[65533])), _line,
       ['malformed', 'incomplete', 'invalid', 'filtered', 'invalid', 'unmatched', 'conflict', 'duplicate'][_verdict],
       arrayMap(_p -> (_p.1, _p.2, _p.3), arrayConcat(
           -- A batch that an older release has held lacks the fourth part.
           arrayMap(_p -> (_p.1, _p.2, _p.3, tupleElement(_p, 4, '')), _problems),
           arrayMap(_n -> CAST([('device', 'lookup devices', 'dictionary devices has no entry for this device that holds at the time in "at"', '{"code":"row.no_entry_at","args":{"columns":"device","name":"devices","time":"at"},"causes":{"kind":{"code":"noun.dictionary"}}}'), ('org', 'required', 'a value is required', '{"code":"cell.required"}')], 'Array(Tuple(String, String, String, String))')[_n], _failed),
           multiIf(_verdict = 7, [('org', 'key', 'another row has this key, with different values', '{"code":"row.conflict"}')], _verdict = 8, [('org', 'key', 'repeats another row', '{"code":"row.duplicate"}')], [])) AS _all_problems),
       arrayMap(_p -> _p.4, _all_problems),
       if(_verdict = 1, map('_raw', _received[65534]), map('device', if(mapContains(_received, 0), _received[0], ifNull(toString(`device`), '')), 'at', if(mapContains(_received, 1), _received[1], ifNull(left(toString(`at`), 19), '')))),
       mapFilter((_name, _text) -> _text != '', CAST(map('org', ifNull(toString(`org`), '')), 'Map(String, String)')),
       CAST(map(), 'Map(String, String)'),
       toDateTime64(`at`, 6, 'Asia/Shanghai'), _key, NULL, fromUnixTimestamp64Micro(toInt64(2000000), 'Asia/Shanghai')
FROM STEPS(_row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict <= 8)) AS _batch
INNER JOIN (
    SELECT _row AS _judged_row, _verdict, _failed FROM `ods`.`verdicts` WHERE _verdict <= 8
) AS _judged ON _row = _judged_row
;
