-- The history of KPI tests. One transaction, and safe to repeat after an interruption.
CREATE TABLE IF NOT EXISTS kpi_tests (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kpi      text    NOT NULL,
    test     text    NOT NULL,
    batch    bigint  NOT NULL, -- whose gate ran it; 0 for `kpi test`
    checked  bigint  NOT NULL,
    failures text[]  NOT NULL,
    seconds  double precision NOT NULL,
    ran_at   timestamptz NOT NULL
);
CREATE INDEX IF NOT EXISTS kpi_tests_by_kpi ON kpi_tests (kpi, id);
CREATE INDEX IF NOT EXISTS kpi_tests_passed ON kpi_tests (ran_at) WHERE failures = '{}';
