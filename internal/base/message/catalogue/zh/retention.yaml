retention.backups_misplaced: '备份针对整个项目，`backups` 应写在 {{.file}} 中'
retention.dw_no_effect: '`dw` 不起作用：全量加载或被查找的数据源不会归档'
retention.invalid: '时长请写成 12h、1d、2w、1mo、5y 或 forever'
retention.lock_needs_end: '锁定无法解除，因此须有期限，如 10y'
