xlsx.not_a_workbook: '这不是 XLSX 工作簿；请用电子表格程序打开，另存为 .xlsx'
xlsx.part_missing: '它缺少部件 {{quote .part}}'
xlsx.row_in_cell: '有行嵌在单元格之中'
xlsx.too_many_elements: '{{.part}} 的元素超过 {{.limit}} 个的上限'
