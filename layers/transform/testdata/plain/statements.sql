-- STEPS(CONDITION)
(SELECT * FROM `ods`.`rows` WHERE CONDITION);

CREATE TABLE IF NOT EXISTS `ods`.`rows` (`_row` UInt64 CODEC(Delta, LZ4), `_file` UInt32, `_line` UInt64 CODEC(Delta, LZ4), `_hash` UInt64 CODEC(NONE), `_fault` UInt8, `_repaired` UInt8, `_suspect` UInt8, `_problems` Array(Tuple(String, String, String, String)), `_received` Map(UInt16, String), `station` Nullable(String), `level` Nullable(Float64) CODEC(NONE)) ENGINE = MergeTree ORDER BY tuple() SETTINGS min_bytes_for_wide_part = 1000000000, max_bytes_to_merge_at_max_space_in_pool = 1, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000;

INSERT INTO `ods`.`verdicts` (_row, _file, _verdict, _failed) SELECT _row, _file, _fault AS _verdict, [] FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE 1)) WHERE _verdict != 0;

INSERT INTO `stg`.`rows` (`station`, `level`, `_loaded_at`, _attempt, _file, _row) SELECT `station`, `level`, fromUnixTimestamp64Micro(toInt64(2000000), 'Asia/Shanghai'), 7, _file, _row FROM STEPS(NOT _row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict != 10));

-- Writes each row that was turned away, with its problems from the reader, the steps and the key.
INSERT INTO `stg`.`rejects` (feed, _attempt, _file, _row, _origin_attempt, _origin_file, _origin_row, id, batch, source, line,
                          class, problems, messages, received, found, masks, row_time, _key, _masked_hash, loaded_at)
SELECT 'readings', 7, _file, _row, toUInt32(7), _file, _row,
       concat('40-', toString(_row)) AS _id, toUInt64(splitByChar('-', _id)[1]),
       multiIf(_received[65533] = '', ['it\'s.csv'][_file + 1], splitByChar(' ', _received[65535])[3] != '', _received[65533], concat(['it\'s.csv'][_file + 1], ', ', _received[65533])), _line,
       ['malformed', 'incomplete', 'invalid', 'filtered', 'invalid', 'unmatched', 'conflict', 'duplicate'][_verdict],
       arrayMap(_p -> (_p.1, _p.2, _p.3), arrayConcat(
           -- A batch that an older release has held lacks the fourth part.
           arrayMap(_p -> (_p.1, _p.2, _p.3, tupleElement(_p, 4, '')), _problems),
           arrayMap(_n -> CAST([], 'Array(Tuple(String, String, String, String))')[_n], _failed),
           multiIf(_verdict = 7, [('', 'key', 'another row has this key, with different values', '{"code":"row.conflict"}')], _verdict = 8, [('', 'key', 'repeats another row', '{"code":"row.duplicate"}')], [])) AS _all_problems),
       arrayMap(_p -> _p.4, _all_problems),
       if(_verdict = 1, map('_raw', _received[65534]), map('station', if(mapContains(_received, 0), _received[0], ifNull(toString(`station`), '')), 'level', if(mapContains(_received, 1), _received[1], ifNull(toString(`level`), '')))),
       mapFilter((_name, _text) -> _text != '', CAST(map(), 'Map(String, String)')),
       CAST(map(), 'Map(String, String)'),
       toDateTime64(fromUnixTimestamp64Micro(toInt64(2000000), 'Asia/Shanghai'), 6, 'Asia/Shanghai'), 0, NULL, fromUnixTimestamp64Micro(toInt64(2000000), 'Asia/Shanghai')
FROM STEPS(_row IN (SELECT _row FROM `ods`.`verdicts` WHERE _verdict <= 8)) AS _batch
INNER JOIN (
    SELECT _row AS _judged_row, _verdict, _failed FROM `ods`.`verdicts` WHERE _verdict <= 8
) AS _judged ON _row = _judged_row
;
