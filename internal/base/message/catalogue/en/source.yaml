source.would_double: '{{.cause}}, and without a `key` the rows that are loaded would be doubled'
