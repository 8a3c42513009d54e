values.missing: '{{.file}} 中未设置取值 {{.name}}'
values.missing_described: '须在 {{.file}} 中设置取值 {{.name}}（{{.description}}）'
values.not_for_sql: '{{.reference}} 位于 SQL 之中，其取值须为文本、数字或它们的列表'
values.not_single: '{{.reference}} 位于文本之中，其取值不能是列表或映射'
