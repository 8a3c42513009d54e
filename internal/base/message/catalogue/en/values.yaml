values.missing: 'the value {{.name}} is not set in {{.file}}'
values.missing_described: 'the value {{.name}} ({{.description}}) must be set in {{.file}}'
values.not_for_sql: '{{.reference}} stands in SQL, so its value must be a text, a number or a list of those'
values.not_single: '{{.reference}} stands within a text, so its value cannot be a list or a mapping'
