-- STEPS(CONDITION)
(SELECT *, _key FROM `ods`.`rows` WHERE CONDITION);

CREATE TABLE IF NOT EXISTS `ods`.`rows` (`_row` UInt64 CODEC(Delta, LZ4), `_file` UInt32, `_line` UInt64 CODEC(Delta, LZ4), `_hash` UInt64 CODEC(NONE), `_fault` UInt8, `_repaired` UInt8, `_suspect` UInt8, `_problems` Array(Tuple(String, String, String, String)), `_received` Map(UInt16, String), `证件号` Nullable(String), `card` Nullable(String), `phone` Nullable(String), `mail` Nullable(String), `name` Nullable(String), _key UInt128 MATERIALIZED ifNull(reinterpretAsUInt128(sipHash128ReferenceKeyed((toUInt64(0x0000000000000001), toUInt64(0x0000000000000000)), toString(`证件号`))), 0) CODEC(NONE)) ENGINE = MergeTree ORDER BY tuple() SETTINGS min_bytes_for_wide_part = 1000000000, max_bytes_to_merge_at_max_space_in_pool = 1, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000;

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

SELECT _key, _hash, fromUnixTimestamp64Micro(toInt64(2000000), 'Asia/Shanghai'), 7, _file, _row, 0, 0, 0 FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict != 10));

INSERT INTO `stg`.`rows` (`证件号`, `card`, `phone`, `mail`, `name`, `_loaded_at`, _attempt, _file, _row) SELECT lower(hex(sipHash128ReferenceKeyed((toUInt64(0x0000000000000000), toUInt64(0x0000000000000000)), `证件号`))), overlayUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''), repeat('*', toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) - (toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) > 10) * 10), 1 + (toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) > 10) * 6), overlayUTF8(replaceRegexpAll(`phone`, '[- ()（）]', ''), repeat('*', toInt64(lengthUTF8(replaceRegexpAll(`phone`, '[- ()（）]', ''))) - (toInt64(lengthUTF8(replaceRegexpAll(`phone`, '[- ()（）]', ''))) > 7) * 7), 1 + (toInt64(lengthUTF8(replaceRegexpAll(`phone`, '[- ()（）]', ''))) > 7) * 3), if(match(`mail`, '^[^@]{2,}@[^@]+$'), replaceRegexpOne(`mail`, '^(.)[^@]*', '\\1***'), if(isNull(`mail`), NULL, '***')), overlayUTF8(`name`, repeat('*', toInt64(lengthUTF8(`name`)) - (toInt64(lengthUTF8(`name`)) > 1) * 1), 1 + (toInt64(lengthUTF8(`name`)) > 1) * 1), fromUnixTimestamp64Micro(toInt64(2000000), 'Asia/Shanghai'), 7, _file, _row FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict != 10));

-- Writes each row that was turned away, with its problems from the reader, the steps and the key.
INSERT INTO `stg`.`rejects` (feed, _attempt, _file, _row, _origin_attempt, _origin_file, _origin_row, id, batch, source, line,
                          class, problems, messages, received, found, masks, row_time, _key, _masked_hash, loaded_at)
SELECT 'customers', 7, _file, _row, toUInt32(7), _file, _row,
       concat('40-', toString(_row)) AS _id, toUInt64(splitByChar('-', _id)[1]),
       multiIf(_received[65533] = '', ['it\'s.csv'][_file + 1], splitByChar(' ', _received[65535])[3] != '', _received[65533], concat(['it\'s.csv'][_file + 1], ', ', _received[65533])), _line,
       ['malformed', 'incomplete', 'invalid', 'filtered', 'invalid', 'unmatched', 'conflict', 'duplicate'][_verdict],
       arrayMap(_p -> (_p.1, _p.2, _p.3), arrayConcat(
           -- A batch that an older release has held lacks the fourth part.
           arrayMap(_p -> (_p.1, _p.2, _p.3, tupleElement(_p, 4, '')), _problems),
           arrayMap(_n -> CAST([], 'Array(Tuple(String, String, String, String))')[_n], _failed),
           multiIf(_verdict = 7, [('证件号', 'key', 'another row has this key, with different values', '{"code":"row.conflict"}')], _verdict = 8, [('证件号', 'key', 'a later row has this key', '{"code":"row.later_row"}')], [])) AS _all_problems),
       arrayMap(_p -> _p.4, _all_problems),
       if(_verdict = 1, map('_raw', _received[65534]), map('证件号', if(mapContains(_received, 0), _received[0], ifNull(toString(`证件号`), '')), 'card', if(mapContains(_received, 1), _received[1], ifNull(toString(`card`), '')), 'phone', if(mapContains(_received, 2), _received[2], ifNull(toString(`phone`), '')), 'mail', if(mapContains(_received, 3), _received[3], ifNull(toString(`mail`), '')), 'name', if(mapContains(_received, 4), _received[4], ifNull(toString(`name`), '')))),
       mapFilter((_name, _text) -> _text != '', CAST(map(), 'Map(String, String)')),
       CAST(map('证件号', ifNull(lower(hex(sipHash128ReferenceKeyed((toUInt64(0x0000000000000000), toUInt64(0x0000000000000000)), `证件号`))), if(if(mapContains(_received, 0), _received[0], ifNull(toString(`证件号`), '')) = '', '', '***')), 'card', ifNull(overlayUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''), repeat('*', toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) - (toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) > 10) * 10), 1 + (toInt64(lengthUTF8(replaceAll(replaceAll(`card`, ' ', ''), '-', ''))) > 10) * 6), if(if(mapContains(_received, 1), _received[1], ifNull(toString(`card`), '')) = '', '', '***')), 'phone', ifNull(overlayUTF8(replaceRegexpAll(`phone`, '[- ()（）]', ''), repeat('*', toInt64(lengthUTF8(replaceRegexpAll(`phone`, '[- ()（）]', ''))) - (toInt64(lengthUTF8(replaceRegexpAll(`phone`, '[- ()（）]', ''))) > 7) * 7), 1 + (toInt64(lengthUTF8(replaceRegexpAll(`phone`, '[- ()（）]', ''))) > 7) * 3), if(if(mapContains(_received, 2), _received[2], ifNull(toString(`phone`), '')) = '', '', '***')), 'mail', ifNull(if(match(`mail`, '^[^@]{2,}@[^@]+$'), replaceRegexpOne(`mail`, '^(.)[^@]*', '\\1***'), if(isNull(`mail`), NULL, '***')), if(if(mapContains(_received, 3), _received[3], ifNull(toString(`mail`), '')) = '', '', '***')), 'name', ifNull(overlayUTF8(`name`, repeat('*', toInt64(lengthUTF8(`name`)) - (toInt64(lengthUTF8(`name`)) > 1) * 1), 1 + (toInt64(lengthUTF8(`name`)) > 1) * 1), if(if(mapContains(_received, 4), _received[4], ifNull(toString(`name`), '')) = '', '', '***'))), 'Map(String, String)'),
       toDateTime64(fromUnixTimestamp64Micro(toInt64(2000000), 'Asia/Shanghai'), 6, 'Asia/Shanghai'), _key, NULL, fromUnixTimestamp64Micro(toInt64(2000000), 'Asia/Shanghai')
FROM STEPS(_row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict <= 8)) AS _batch
INNER JOIN (
    SELECT _row AS _judged_row, _verdict, _failed FROM `ods`.`verdicts` WHERE _verdict <= 8
) AS _judged ON _row = _judged_row
;
