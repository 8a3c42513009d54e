package ingest

// readJSONLines reads one record from each line, so a bad line costs only itself.
func readJSONLines(s *source) error {
	t, err := s.newTree()
	if err != nil {
		return err
	}
	f := &flattener{tree: t}
	err = s.eachLine(t.to, func(record *Record) error {
		err := f.flatten(record)
		t.complete(record)
		return err
	})
	if err != nil {
		return err
	}
	return t.end()
}
