// Package probe tests connections of every kind.
package probe

import (
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/ingest/kafka"
	"github.com/decant-etl/decant/ingest/search"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access/directory"
	"github.com/decant-etl/decant/internal/operate/notify"
	"github.com/decant-etl/decant/internal/project"
)

// probes connect to a server of each scheme that is no database's, and say what they found.
var probes = map[string]func(ctx context.Context, p *project.Project, connection string) (string, error){
	"ftp":    dropfolder.Probe,
	"ftps":   dropfolder.Probe,
	"sftp":   dropfolder.Probe,
	"s3":     dropfolder.Probe,
	"http":   search.Probe,
	"https":  search.Probe,
	"kafka":  kafka.Probe,
	"kafkas": kafka.Probe,
	"mqtt":   stream.ProbeBroker,
	"mqtts":  stream.ProbeBroker,
}

// Connection connects, or sends a channel a test notice, and says what it found.
func Connection(ctx context.Context, p *project.Project, connection string) (string, error) {
	address, err := p.Address(connection)
	if err != nil {
		return "", err
	}
	if at := slices.IndexFunc(p.Notify, func(c project.Channel) bool { return c.Connection == connection }); at >= 0 {
		test := notify.Message{Subject: "connection " + connection, State: "test", Detail: message.Text("notify.test_text")}
		return message.Text("notify.test_sent"), notify.Send(ctx, p, p.Notify[at], test, time.Now())
	}
	if login := p.Login; login.OIDC != nil && login.OIDC.Connection == connection {
		return directory.ProbeOIDC(ctx, p)
	} else if slices.Contains(login.Connections(), connection) {
		return directory.ProbeLDAP(ctx, p, connection)
	}
	if probe := probes[address.Scheme]; probe != nil {
		return probe(ctx, p, connection)
	}
	db, err := database.Open(ctx, p, connection)
	if err != nil {
		return "", err
	}
	defer db.Close()
	return db.Version(ctx)
}
