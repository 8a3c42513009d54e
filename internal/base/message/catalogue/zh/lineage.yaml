lineage.measure_where: '，条件 {{.condition}}'
lineage.window_before: '，期初之前'
lineage.window_days: '，最近 {{.days}} 天'
lineage.window_to_date: '，累计至今'
