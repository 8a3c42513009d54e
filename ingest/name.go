package ingest

// SameName tells whether two names differ at most in case, width or spacing.
func SameName(a, b string) bool { return a == b || foldName(a) == foldName(b) }
