-- Writes each row that was turned away, with its problems from the reader, the steps and the key.
INSERT INTO {{.Rejects}} (feed, _attempt, _file, _row, _origin_attempt, _origin_file, _origin_row, id, batch, source, line,
                          class, problems, messages, received, found, masks, row_time, _key, _masked_hash, loaded_at)
SELECT {{.Feed}}, {{.Attempt}}, _file, _row, {{.Origin.Attempt}}, {{.Origin.File}}, {{.Origin.Row}},
       {{.Origin.ID}} AS _id, toUInt64(splitByChar('-', _id)[1]),
       {{.Sources}}, _line,
       [{{.Classes}}][_verdict],
       arrayMap(_p -> (_p.1, _p.2, _p.3), arrayConcat(
           -- A batch that an older release has held lacks the fourth part.
           arrayMap(_p -> (_p.1, _p.2, _p.3, tupleElement(_p, 4, '')), _problems),
           arrayMap(_n -> CAST([{{.Problems}}], 'Array(Tuple(String, String, String, String))')[_n], _failed),
           multiIf(_verdict = {{.Conflict}}, [{{.Conflicting}}], _verdict = {{.Duplicate}}, [{{.Repeating}}], [])) AS _all_problems),
       arrayMap(_p -> _p.4, _all_problems),
       if(_verdict = {{.Malformed}}, map('_raw', _received[{{.RawKey}}]), map({{.Received}})),
       mapFilter((_name, _text) -> _text != '', CAST(map({{.Found}}), 'Map(String, String)')),
       {{.Masks}},
       {{.Time}}, {{.KeyHash}}, {{.MaskedHash}}, {{.Origin.LoadedAt}}
FROM {{.Rows}} AS _batch
INNER JOIN (
    SELECT _row AS _judged_row, _verdict, _failed FROM {{.Verdicts}} WHERE _verdict <= {{.Duplicate}}
) AS _judged ON _row = _judged_row
