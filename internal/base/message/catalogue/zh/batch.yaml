batch.timings: '耗时：{{.steps}}'
batch.versions: '版本：定义 {{.versions}}'
