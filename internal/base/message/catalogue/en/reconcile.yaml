reconcile.differing: 'Rows that differ: {{.counts}}.'
reconcile.equal: 'DW equals the source.'
