package notify

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Attachment is a file that goes with a mail, or into a folder. A webhook gets none.
type Attachment struct {
	Name    string
	Content []byte
}

// robotPause, after the first mostAtOnce, keeps a robot within its 20 messages a minute.
const robotPause = 5 * time.Second

// Sender delivers a series of messages to recipients of any kind. It is for one goroutine, and must be closed.
type Sender struct {
	Project *project.Project

	servers map[string]*dropfolder.TransferFolder
	robots  map[string]*rate.Limiter
}

// Close ends its connections.
func (s *Sender) Close() {
	for _, server := range s.servers {
		server.Close()
	}
}

// Send delivers one message. A folder gets its files, or else its text in a file.
func (s *Sender) Send(ctx context.Context, to Recipient, m Message) error {
	if s.servers == nil {
		s.servers, s.robots = map[string]*dropfolder.TransferFolder{}, map[string]*rate.Limiter{}
	}
	if to.Connection == "" {
		return s.saveHere(ctx, to.Folder, m)
	}
	address, err := s.Project.Address(to.Connection)
	if err != nil {
		return err
	}
	switch {
	case dropfolder.Serves(address.Scheme) && to.To == nil:
		if s.servers[to.Connection] == nil {
			s.servers[to.Connection] = dropfolder.TransferFolderOn(s.Project, to.Connection)
		}
		return save(ctx, s.servers[to.Connection], to.Folder, m)
	case to.Folder != "":
		return message.Error("drop.not_a_file_connection", "connection", to.Connection)
	case slices.Contains(project.RobotFormats, to.Format):
		if s.robots[to.Connection] == nil {
			s.robots[to.Connection] = rate.NewLimiter(rate.Every(robotPause), mostAtOnce)
		}
		if err := s.robots[to.Connection].Wait(ctx); err != nil {
			return err
		}
	}
	return Send(ctx, s.Project, to.Channel, m, time.Now())
}

func (s *Sender) saveHere(ctx context.Context, dir string, m Message) error {
	if err := os.MkdirAll(s.Project.Path(dir), 0o750); err != nil {
		return err
	}
	folder, err := dropfolder.TransferFolderIn(s.Project, dir)
	if err != nil {
		return err
	}
	return save(ctx, folder, "", m)
}

func save(ctx context.Context, folder *dropfolder.TransferFolder, dir string, m Message) error {
	files := m.Files
	if files == nil {
		files = []Attachment{{FileName(m.Subject, m.State, time.Now().UTC().Format("20060102T150405.000000")) + ".txt", []byte(m.text())}}
	}
	for _, file := range files {
		if err := folder.Put(ctx, path.Join(dir, file.Name), bytes.NewReader(file.Content), int64(len(file.Content))); err != nil {
			return fmt.Errorf("write %s: %w", path.Join(dir, file.Name), err)
		}
	}
	return nil
}
