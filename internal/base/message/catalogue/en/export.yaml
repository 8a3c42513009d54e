export.cell_too_long: 'row {{.row}}, column {{.column}}: a cell holds at most {{.limit}} characters; write CSV instead'
export.format_unknown: 'cannot write the format {{quote .format}}; there are {{.formats}}'
export.too_many_rows: 'a sheet holds at most {{.limit}} rows; write CSV instead'
