-- Judges the rows whose key occurs twice in the batch, or is in DW already. Half of the key's
-- hash picks these few out cheaply; the whole of it then decides.
INSERT INTO {{.Verdicts}} (_row, _file, _verdict, _met_attempt, _met_file, _met_row, _met_time)
SELECT _row, _file, _verdict,
       if(_against_old, _old_attempt, {{.Attempt}}),
       if(_against_old, _old_file, _lead_file),
       if(_against_old, _old_row, _lead_row),
       _old_time
FROM (
    SELECT *,
           isNotNull(_old_attempt) AND {{if .Updating}}_row = _lead_row{{else}}1{{end}} AS _against_old,
           _row_hash = if(_against_old, _old_hash, _lead_hash) AS _same,
           multiIf(
               NOT _against_old AND _row = _lead_row, 0,
{{- if .Updating}}
               _against_old AND _same, {{.Unchanged}},
{{- if .Version}}
               _against_old AND ifNull(_row_version < _old_version, 0), {{.Duplicate}},
               _against_old AND ifNull(_row_version > _old_version, 1), {{.Updates}},
{{- end}}
               _against_old AND ({{.Origin}}) < _old_origin, {{.Duplicate}},
               _against_old, {{.Updates}},
{{- end}}
               _same OR {{.LastLeads}}, {{.Duplicate}},
               {{.Conflict}}) AS _verdict
    FROM (
        SELECT _key, _row, _file, _received, {{.RowHash}} AS _row_hash,{{if .Version}} {{.Version}} AS _row_version,{{end}}
               first_value(_row) OVER same_key AS _lead_row,
               first_value(_file) OVER same_key AS _lead_file,
               first_value(_row_hash) OVER same_key AS _lead_hash
        FROM {{.Sound}}
        WHERE toUInt64(_key) IN (
            {{.Repeated}}
            UNION ALL
            SELECT toUInt64(_key) FROM {{.Met}})
        WINDOW same_key AS (PARTITION BY _key ORDER BY {{if .Version}}{{.Version}} DESC, {{end}}{{.Order}} {{if .LastLeads}}DESC{{end}} ROWS UNBOUNDED PRECEDING)
    ) AS _batch
    LEFT ANY JOIN (
        SELECT _key AS _old_key, _hash AS _old_hash, _time AS _old_time,{{if .Version}} _version AS _old_version,{{end}}
               _attempt AS _old_attempt, _file AS _old_file, _row AS _old_row,
               if(_origin_attempt = 0, (_attempt, _file, _row), (_origin_attempt, _origin_file, _origin_row)) AS _old_origin
        FROM {{.Met}}
    ) AS _history ON _key = _old_key
)
WHERE _verdict != 0
