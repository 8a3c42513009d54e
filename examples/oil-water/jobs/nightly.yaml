description: Loads what has come, tests the KPIs, writes the districts' report, and archives what has aged out.
schedule: "0 2 * * *"
steps:
  - {load: all, retries: 3, backoff: 5m}
  - {kpi_test: all}
  - name: report
    after: kpi_test
    export: {kpi: discharge, by: [district], period: last_month, out: reports/discharge.xlsx}
  - {archive: all, after: kpi_test}
