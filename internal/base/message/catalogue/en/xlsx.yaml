xlsx.not_a_workbook: 'this is no XLSX workbook; open it in a spreadsheet program, and save it as .xlsx'
xlsx.part_missing: 'it lacks the part {{quote .part}}'
xlsx.row_in_cell: 'a row lies inside a cell'
xlsx.too_many_elements: '{{.part}} has more than the limit of {{.limit}} elements'
