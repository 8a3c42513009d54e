-- The result of each rule of a check, each time that it ran.
CREATE TABLE IF NOT EXISTS check_results (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at     timestamptz NOT NULL DEFAULT now(),
    name   text   NOT NULL,
    period text   NOT NULL,
    rule   text   NOT NULL,
    status text   NOT NULL,
    found  bigint NOT NULL,
    unfixed bigint NOT NULL,
    batch  bigint NOT NULL, -- of its fix, or 0
    detail text   NOT NULL
);
CREATE INDEX IF NOT EXISTS check_results_by_name ON check_results (name, id);
