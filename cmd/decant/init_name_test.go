package main

import (
	"path/filepath"
	"testing"
)

func TestInitGivesNoNameThatAProjectMayNotHave(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"system", "sales_dw", "east_shard"} {
		u := newOperator(t, nil)
		u.Dir = filepath.Join(u.Dir, folder)
		u.does("init")
		u.Load()
	}
}
