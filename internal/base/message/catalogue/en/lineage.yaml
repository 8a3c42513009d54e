lineage.measure_where: ' where {{.condition}}'
lineage.window_before: ' before the period'
lineage.window_days: ' over {{.days}} days'
lineage.window_to_date: ' to date'
