-- The files of dated feeds that were not loaded, because a higher revision or a later snapshot had been,
-- and the dates for which an undated table had nothing new.
CREATE TABLE IF NOT EXISTS passed_over (
    feed     text NOT NULL REFERENCES feeds,
    name     text NOT NULL,
    day      date NOT NULL,
    captures text NOT NULL,
    revision text NOT NULL,
    seen_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (feed, name, day)
);
