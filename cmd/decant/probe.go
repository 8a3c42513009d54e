package main

import (
	"context"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/ingest/kafka"
	"github.com/decant-etl/decant/ingest/search"
	"github.com/decant-etl/decant/internal/dropfolder"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/stream"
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

func (a *app) probe(ctx context.Context, connection string) (string, error) {
	address, err := a.project.Address(connection)
	if err != nil {
		return "", err
	}
	if probe := probes[address.Scheme]; probe != nil {
		return probe(ctx, a.project, connection)
	}
	db, err := database.Open(ctx, a.project, connection)
	if err != nil {
		return "", err
	}
	defer db.Close()
	return db.Version(ctx)
}
