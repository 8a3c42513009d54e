retention.backups_misplaced: 'a backup is of the whole project, so `backups` belongs in {{.file}}'
retention.dw_no_effect: '`dw` has no effect: a feed that is loaded whole or looked up is never archived'
retention.invalid: 'write a length of time as 12h, 1d, 2w, 1mo, 5y or forever'
retention.lock_needs_end: 'nobody can lift a lock, so it needs an end, such as 10y'
