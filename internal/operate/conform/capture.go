package conform

import (
	"cmp"
	"context"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Capture writes the file of a check whose standard is a database as it stands.
func Capture(ctx context.Context, p *project.Project, connection string) (text []byte, tables int, err error) {
	db, err := database.Open(ctx, p, connection)
	if err != nil {
		return nil, 0, err
	}
	defer db.Close()
	check := project.Check{Connection: connection}
	if check.Tables, err = db.Structure(ctx, func(string) bool { return true }); err != nil || len(check.Tables) == 0 {
		return nil, 0, cmp.Or(err, message.Error("check.no_tables", "connection", connection))
	}
	var root yaml.Node
	if err := root.Encode(check); err != nil {
		return nil, 0, err
	}
	// A column or a key stands on one line.
	for _, table := range root.Content[len(root.Content)-1].Content {
		for _, list := range table.Content {
			for _, item := range list.Content {
				if item.Kind == yaml.MappingNode {
					item.Style = yaml.FlowStyle
				}
			}
		}
	}
	text, err = yaml.Marshal(&root)
	return text, len(check.Tables), err
}
