-- Which rows are behind the counts of a batch that no other table explains. They are purged with its rejects.
CREATE TABLE IF NOT EXISTS traces (
    feed         LowCardinality(String),
    batch        UInt64,
    _attempt     UInt32,
    fate         LowCardinality(String) COMMENT 'unchanged, replaced or repaired',
    _row         UInt64 CODEC(Delta, LZ4),
    _met_attempt UInt32 COMMENT 'with _met_row, the row of DW that it equalled or replaced',
    _met_row     UInt64 CODEC(Delta, LZ4)
)
ENGINE = MergeTree
ORDER BY (feed, _attempt, fate, _row)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
