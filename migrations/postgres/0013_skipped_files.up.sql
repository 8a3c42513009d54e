-- The files that were passed over as copies of loaded ones. A copy that is not here has come since the last run.
CREATE TABLE IF NOT EXISTS skipped_files (
    feed   text NOT NULL REFERENCES feeds,
    name   text NOT NULL,
    sha256 text NOT NULL,
    PRIMARY KEY (feed, name)
);

INSERT INTO skipped_files
SELECT feed, name, sha256 FROM sightings s
WHERE EXISTS (SELECT FROM batch_files f WHERE f.feed = s.feed AND f.sha256 = s.sha256 AND f.name != s.name)
ON CONFLICT DO NOTHING;
