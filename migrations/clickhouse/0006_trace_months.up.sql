-- By month, so that a purge rewrites only the oldest parts. The copy takes the table's place at once, when it is whole.
CREATE OR REPLACE TABLE traces (
    feed         LowCardinality(String),
    batch        UInt64,
    _attempt     UInt32,
    fate         LowCardinality(String) COMMENT 'unchanged, replaced or repaired',
    _row         UInt64 CODEC(Delta, LZ4),
    _met_attempt UInt32 COMMENT 'with _met_row, the row of DW that it equalled or replaced',
    _met_row     UInt64 CODEC(Delta, LZ4),
    _file        Nullable(UInt32) COMMENT 'the file of the batch that had the row, where that was recorded',
    traced_on    Date DEFAULT today()
)
ENGINE = MergeTree
PARTITION BY toYYYYMM(traced_on)
ORDER BY (feed, _attempt, fate, _row)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
AS SELECT feed, batch, _attempt, fate, _row, _met_attempt, _met_row, _file, today() AS traced_on FROM traces
