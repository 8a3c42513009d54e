schedule: "0 2 * * *"
steps:
  - {load: all}
  - {kpi_test: all}
  - {archive: all}
  - {backup: true}
  - {verify_backup: true}
