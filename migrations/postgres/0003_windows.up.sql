-- The hashes of the rows that a table's next run will meet again. A feed's position names the one that counts.
CREATE TABLE IF NOT EXISTS windows (
    feed     text  NOT NULL REFERENCES feeds,
    id       text  NOT NULL,
    hashes   bytea NOT NULL, -- sorted, 8 bytes each, little-endian
    saved_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (feed, id)
);
