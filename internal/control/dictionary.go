package control

// Difference is one row that a batch adds, changes or removes. A null is empty text.
type Difference struct {
	Key string `json:"key"`
	// Before is nil for a new row, and After for a removed one.
	Before map[string]string `json:"before"`
	After  map[string]string `json:"after"`
}
