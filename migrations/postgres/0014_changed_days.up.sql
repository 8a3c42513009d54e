-- The days on which each commit added, removed or hid rows, by the feed's time. Commits from before this table have no entry.
CREATE TABLE IF NOT EXISTS changed_days (
    feed    text   NOT NULL REFERENCES feeds,
    attempt bigint NOT NULL,
    days    date[] NOT NULL,
    PRIMARY KEY (feed, attempt)
);
