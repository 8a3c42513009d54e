package database

import (
	"slices"
	"strings"
	"testing"
)

func TestCascadesAreReadFromATablesDefinition(t *testing.T) {
	definition := strings.ReplaceAll(`CREATE TABLE 'lines' (
  'id' int NOT NULL,
  CONSTRAINT 'a' FOREIGN KEY ('id') REFERENCES 'kept' ('id') ON DELETE NO ACTION,
  CONSTRAINT 'b' FOREIGN KEY ('x', 'y') REFERENCES 'other'.'o''dd) (' ('p', 'q, r') ON DELETE SET NULL,
  CONSTRAINT "c" FOREIGN KEY ("z") REFERENCES "订单" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
) ENGINE=InnoDB`, "'", "`")
	odd := Table{schema: "other", Name: "o`dd) ("}
	want := []cascade{
		{parent: odd, onDelete: true, column: "p"}, {parent: odd, onDelete: true, column: "q, r"},
		{parent: Table{schema: "core", Name: "订单"}, onUpdate: true, column: "id"},
	}
	if got := cascadesIn(definition, "core"); !slices.Equal(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}
