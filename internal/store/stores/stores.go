// Package stores opens a project's ClickHouse and PostgreSQL, embedded or on servers, and keeps their schemas current.
package stores

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/embedded"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Folder holds the embedded stores, inside the project.
const Folder = ".decant"

// Addresses name the servers. A store without one is embedded.
type Addresses struct {
	ClickHouse string
	// Reader is an account that may only select from the published views. It is optional.
	Reader   string
	Postgres string
	// Archive is an S3 URL or a folder.
	Archive string
}

// FromEnvironment reads the DECANT_*_URL variables.
func FromEnvironment() Addresses {
	return Addresses{os.Getenv("DECANT_CLICKHOUSE_URL"), os.Getenv("DECANT_CLICKHOUSE_READER_URL"), os.Getenv("DECANT_POSTGRES_URL"), os.Getenv("DECANT_ARCHIVE_URL")}
}

// Stores are a project's open stores.
type Stores struct {
	Warehouse *warehouse.Client
	// Reader runs users' own queries. It is Warehouse when there is no account for that.
	Reader  *warehouse.Client
	Control *control.Store
	// Archive is the address of the archive and the backups, or empty for the project's own folder.
	Archive string

	dir   string
	lease *embedded.Lease
	// at has the addresses in use, also those of embedded stores.
	at Addresses
}

// Open starts what is embedded, connects, and migrates.
func Open(ctx context.Context, p *project.Project, at Addresses, notify func(string)) (*Stores, error) {
	s := &Stores{Archive: at.Archive, dir: p.Dir}
	if err := s.open(ctx, p, at, notify); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Stores) open(ctx context.Context, p *project.Project, at Addresses, notify func(string)) (err error) {
	request := embedded.Request{Database: p.Name, ClickHouse: at.ClickHouse == "", Postgres: at.Postgres == ""}
	if request.ClickHouse {
		if err := refuseSecondWarehouse(p); err != nil {
			return err
		}
	}
	if request.ClickHouse || request.Postgres {
		if s.lease, err = embedded.Acquire(ctx, filepath.Join(p.Dir, Folder), request, notify); err != nil {
			return err
		}
	}
	if request.ClickHouse {
		at.ClickHouse, at.Reader = s.lease.ClickHouseURL, s.lease.ReaderURL
	}
	if request.Postgres {
		at.Postgres = s.lease.PostgresURL
	}
	s.at = at
	if s.Control, err = control.Open(ctx, at.Postgres, p.Name); err != nil {
		return err
	}
	if s.Warehouse, err = warehouse.Open(at.ClickHouse, p.Name, p.Zone); err != nil {
		return err
	}
	s.Reader = s.Warehouse
	if at.Reader != "" {
		if s.Reader, err = warehouse.Open(at.Reader, p.Name, p.Zone); err != nil {
			return err
		}
	}
	err = s.prepare(ctx)
	// A client that is killed in its handshake takes the embedded engine with it, until the supervisor has it back.
	for since := time.Now(); request.ClickHouse && connectionLost(err) && time.Since(since) < restartPatience; err = s.prepare(ctx) {
		time.Sleep(100 * time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("open the stores: %w", err)
	} else if !request.ClickHouse {
		noteServers(p)
	}
	return nil
}

// prepare fits the clients to the server, and the schemas to this build. For an account that may not do so, it says what that lacks.
func (s *Stores) prepare(ctx context.Context) error {
	version, err := s.Warehouse.ServerVersion(ctx)
	if err != nil {
		return err
	}
	s.Warehouse.UseVersion(version)
	s.Reader.UseVersion(version)
	if err = s.migrate(ctx); isDenied(err) {
		return errors.Join(cmp.Or(s.checkAccount(ctx), err), s.checkReader(ctx))
	} else if control.IsDenied(err) {
		return message.Error("store.postgres_denied", "cause", err)
	}
	return err
}

const restartPatience = 10 * time.Second

func connectionLost(err error) bool {
	return errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, io.EOF)
}

// Close disconnects. Embedded stores stop if this was their last user.
func (s *Stores) Close() {
	for _, client := range []*warehouse.Client{s.Warehouse, s.Reader} {
		if client != nil {
			_ = client.Close() // nothing is in flight
		}
	}
	if s.Control != nil {
		s.Control.Close()
	}
	if s.lease != nil {
		s.lease.Release()
	}
}
