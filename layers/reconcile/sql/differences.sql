{{define "source"}}_source AS (
    SELECT _batch.*, {{.SourceValues}} AS _values, ifNull(_judged._verdict, 0) AS _fate, _judged._failed AS _failed_checks,
           _fate = 0 OR _fate >= {{.Conflict}} AS _sound,
           {{if .Keyed}}if(_key = 0, toUInt128(_row), _key){{else}}toUInt128(_values){{end}} AS _id
    FROM {{.Source}} AS _batch LEFT JOIN {{.Verdicts}} AS _judged ON _batch._row = _judged._row
    WHERE {{.SourceBucket}} IN (SELECT _bucket FROM {{.Buckets}})
),
_dw AS (SELECT * FROM {{.Rows}} WHERE {{.StoredBucket}} IN (SELECT _bucket FROM {{.Buckets}})){{end}}

{{define "narrow"}}
-- Finds the buckets of keys whose rows differ in their count or in the sum of their hashes, or of which a row has a verdict.
CREATE TABLE {{.Buckets}} ENGINE = MergeTree ORDER BY tuple() AS
SELECT _bucket
FROM (SELECT {{.SourceBucket}} AS _bucket, 1 AS _side, {{.SourceValues}} AS _values, _row IN (SELECT _row FROM {{.Verdicts}}) AS _judged FROM {{.Source}}
      UNION ALL SELECT {{.StoredBucket}}, -1, {{.StoredValues}}, 0 FROM {{.Rows}})
GROUP BY _bucket
HAVING sum(_side) != 0 OR sum(_side * toInt64(_values)) != 0 OR max(_judged)
{{end}}

{{define "compare"}}
-- Finds in those buckets the rows that are not the same in the source and in DW. A row is known by its key, or else by its values.
-- _lead is (sound, rank, row, values, hash, verdict) of the source's row, and _old (row, attempt, values, hash) of DW's.
CREATE TABLE {{.Compared}} ENGINE = MergeTree ORDER BY tuple() AS
WITH {{template "source" .}},
_stored AS (
{{- if .Keyed}}
    -- The rows themselves are compared, and not only what the key table says of them.
    SELECT if(max(_key) = 0, bitShiftLeft(toUInt128(_attempt), 64) + _row, max(_key)) AS _id, _attempt, _row,
           max(_hash) AS _loaded_hash, max(_row_values) AS _values, sum(_copy) AS _copies, max(_key_away) AS _away
    FROM (SELECT _attempt, _row, _key, _hash, 0 AS _row_values, 0 AS _copy, {{.Away}} AS _key_away FROM ({{.Keys}})
          WHERE (_attempt, _row) IN (SELECT _attempt, _row FROM _dw) OR _key IN (SELECT _key FROM _source)
          UNION ALL SELECT _attempt, _row, 0, 0, {{.StoredValues}}, 1, false FROM _dw)
    GROUP BY _attempt, _row
{{- else}}
    SELECT toUInt128(_values) AS _id, _attempt, _row, toUInt64(0) AS _loaded_hash, {{.StoredValues}} AS _values, 1 AS _copies, false AS _away FROM _dw
{{- end}}
)
SELECT _id, countIf(_side = 1) AS _in_source, countIf(_side = 1 AND _ok) AS _sound_rows, sum(_held) AS _in_dw, countIf(_side = 2) > 0 AS _was_loaded,
       -- The row that a load would take comes first, and where none is sound, the last.
       maxIf(({{if .Keyed}}_ok, (_row_version, if(_ok AND NOT {{.LastLeads}}, -_place, _place)){{else}}_ok, _place{{end}}, _place, _value, _row_hash, _outcome), _side = 1) AS _lead,
       maxIf((_place, _by, _value, _row_hash), _side = 2) AS _old,
       _lead.4 = _old.3 AS _same,
       countIf(_side = 1 AND _outcome >= {{.RuleFailed}}) AS _once_sound,
       max(_in_archive) AND _in_dw < {{if .Keyed}}1{{else}}_in_source{{end}} AS _archived,
       {{if .Keyed}}_was_loaded AND NOT _archived AND (_in_dw != 1 OR _old.4 = 0 OR _sound_rows > 0 AND _lead.5 = _old.4){{else}}0{{end}} AS _is_damaged,
       {{if .Keyed}}_in_source = 0{{else}}_in_source < _in_dw{{end}} AS _gone
FROM (SELECT _id, 1 AS _side, _sound AS _ok, toInt64(_row) AS _place, toUInt32(0) AS _by, _values AS _value, {{.Row}} AS _row_hash, _fate AS _outcome, toUInt64(0) AS _held,
             {{if .Keyed}}false{{else}}{{.Away}}{{end}} AS _in_archive, {{.Version}} AS _row_version FROM _source
      UNION ALL SELECT _id, 2, 0, toInt64(_row), _attempt, _values, _loaded_hash, 0, toUInt64(_copies), _away, {{.NoVersion}} FROM _stored)
GROUP BY _id
-- A row that passed the rules when it was loaded is no difference if it fails them now.
{{- if .Keyed}}
HAVING NOT (_in_source > 0 AND _in_dw = 1 AND _same AND (_sound_rows > 0 OR _once_sound > 0))
{{- else}}
HAVING NOT (_in_source = _in_dw AND (_sound_rows > 0 OR _once_sound > 0))
{{- end}}
{{end}}

{{define "explain"}}
-- Gives each difference its reason. Only now is any text fetched, for the few rows that differ.
CREATE TABLE {{.Differences}} ENGINE = MergeTree ORDER BY tuple() AS
WITH {{template "source" .}}
SELECT if(_in_source > 0, _source_shown, _stored_shown) AS _shown,
       multiIf(
           _is_damaged, ('unexplained', {{say "damaged"}}),
           _gone AND {{.Keeps}}, ('kept', {{say "kept"}}),
           _gone, ('changed', {{say "gone"}}),
           _sound_rows = 0 AND _lead.6 = {{.Filtered}} AND _in_dw > 0, ('changed', {{say "now_filtered"}}),
           _sound_rows = 0 AND _lead.6 = {{.Filtered}}, ('filtered', ifNull(_why, '')),
           _sound_rows = 0, ('rejected', replaceOne(if(_in_dw > 0, {{say "older_kept"}}, '{}'), '{}', ifNull(_why, ''))),
           _archived AND {{if .Keyed}}_lead.5 = _old.4{{else}}NOT _due{{end}}, ('archived', {{say "archived"}}),
           _archived AND {{.Keyed}}, ('changed', {{say "archive_differs"}}),
           {{.Keyed}} AND _in_dw > 0, ('changed', if(_due, {{say "change_due"}}, {{say "change_missed"}})),
           _due, ('not_loaded', {{say "due"}}),
           isNotNull(_earlier), ('rejected', replaceOne({{say "rejected_earlier"}}, '{}', ifNull(_earlier, ''))),
           ('unexplained', {{say "missed"}})) AS _explanation,
       _explanation.1 AS _reason, _explanation.2 AS _detail,
       {{if .Keyed}}toInt64(1){{else}}greatest(1, abs(toInt64(_in_source) - toInt64(_in_dw)))::Int64{{end}} AS _rows, toBool(_is_damaged) AS _damaged
FROM {{.Compared}} AS _compared
LEFT JOIN (
    SELECT toInt64(_row) AS _source_place, [{{.SourceShown}}] AS _source_shown, {{.Due}} AS _due, {{.SourceIdentity}} AS _cells,
           arrayStringConcat(arrayMap(_p -> if(_p.1 = '', _p.3, concat(_p.1, ': ', _p.3)), arrayConcat(_problems,
               arrayMap(_n -> CAST([{{.Problems}}], 'Array(Tuple(String, String, String, String))')[_n], _failed_checks))), '; ') AS _why
    FROM _source WHERE toInt64(_row) IN (SELECT _lead.3 FROM {{.Compared}})
) AS _from_source ON _lead.3 = _source_place
LEFT JOIN (
    SELECT toInt64(_row) AS _stored_place, _attempt AS _stored_by, [{{.StoredShown}}] AS _stored_shown
    FROM {{.Rows}} WHERE (toInt64(_row), _attempt) IN (SELECT _old.1, _old.2 FROM {{.Compared}}) LIMIT 1 BY _row, _attempt
) AS _from_dw ON _old.1 = _stored_place AND _old.2 = _stored_by
LEFT JOIN (
    SELECT {{.ReceivedIdentity}} AS _rejected_cells, any(arrayStringConcat(problems.message, '; ')) AS _earlier
    FROM ({{.Rejects}}) WHERE class != 'duplicate' GROUP BY _rejected_cells
) AS _from_rejects ON _cells = _rejected_cells
{{end}}
