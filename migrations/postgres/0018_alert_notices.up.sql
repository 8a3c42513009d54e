-- What each destination of an alert was last told of each group.
CREATE TABLE IF NOT EXISTS alert_notices (
    audience text NOT NULL,
    key text NOT NULL,
    group_values jsonb NOT NULL,
    firing boolean NOT NULL,
    period timestamptz NOT NULL,
    PRIMARY KEY (audience, key)
);
