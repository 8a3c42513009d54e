-- The content of each file in a feed's folder as it was last seen, which spares fetching and hashing it again.
CREATE TABLE IF NOT EXISTS sightings (
    feed   text   NOT NULL REFERENCES feeds,
    name   text   NOT NULL,
    stamp  text   NOT NULL,
    sha256 text   NOT NULL,
    size   bigint NOT NULL,
    PRIMARY KEY (feed, name)
);

CREATE INDEX IF NOT EXISTS batches_by_time ON batches (feed, started_at);
