description: Loads what has come, tests the KPIs, sends each district its report, and archives what has aged out.
schedule: "0 2 * * *"
steps:
  - {load: all, retries: 3, backoff: 5m}
  - {kpi_test: all}
  - {report: morning, until: "07:00"}
  - {archive: all, after: kpi_test}
