package console

import (
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/draft"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

func showConnections(r *request) error {
	connections, err := r.user.Health.Connections(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	return r.show("connections", connections.Data)
}

func testConnection(r *request) error {
	name := r.word("connection")
	test, err := r.user.Health.TestConnection(r.ctx, name)
	if err != nil {
		return err
	}
	n := notice{Tone: bad, Text: r.t("%v does not work: %v", name, r.say(test.Detail))}
	if test.OK {
		n = notice{Tone: good, Text: r.t("%v works: %v", name, r.say(test.Detail))}
	}
	r.notices = append(r.notices, n)
	return showConnections(r)
}

func addConnection(r *request) error {
	file, err := r.user.Files.Get(project.File)
	if err != nil {
		return err
	} else if slices.Contains(r.user.Project.ConnectionNames(), r.word("name")) {
		return project.AsUsage(message.Plain(r.t("There is a connection %v already.", r.word("name"))))
	}
	text, err := draft.Set(file.Text, r.word("url"), "connections", r.word("name"), "url")
	if err != nil {
		return err
	}
	return r.save(r.here, service.Edit{Path: project.File, Text: &text, Version: file.Version})
}
