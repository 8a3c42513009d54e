ALTER TABLE rejects ADD COLUMN IF NOT EXISTS messages Array(String) COMMENT 'for each problem, its code and arguments as JSON, where they were recorded'
