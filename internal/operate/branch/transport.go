package branch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"time"

	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Refusal is head office's no to one bundle. Its pieces are gone there, so a new try starts at the first.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

func refusal(code message.Code, args ...any) error { return Refusal{message.New(code, args...)} }

func isRefusal(err error) bool {
	_, refused := errors.AsType[Refusal](err)
	return refused
}

// PieceReceipt answers a piece that is on head office's disk.
type PieceReceipt struct {
	Whole bool `json:"whole" doc:"All pieces of its bundle are there, and checked."`
}

// transport is a branch's way to head office.
type transport interface {
	// way tells it from other transports.
	way() string
	put(ctx context.Context, p piece, content *io.SectionReader) error
	standards(ctx context.Context, read func(io.Reader) error) error
	inventory(ctx context.Context, content *io.SectionReader) error
	Close()
}

// transport is nil for a branch that has no connection, and is given no disk.
func (o Office) transport(disk string) (transport, error) {
	p, connection := o.Project, o.Project.HeadOffice.Connection
	if disk != "" {
		folder, err := dropfolder.TransferFolderIn(p, disk)
		return byFolder{folder, p.Branch, p.Path(disk)}, err
	} else if connection == "" {
		return nil, nil
	}
	address, err := p.Address(connection)
	if err != nil {
		return nil, err
	} else if address.Scheme != "https" && address.Scheme != "http" {
		return byFolder{dropfolder.TransferFolderOn(p, connection), p.Branch, address.Redacted()}, nil
	}
	if host, _ := netip.ParseAddr(address.Hostname()); address.Scheme == "http" && !host.IsLoopback() {
		return nil, project.Usage("branch.token_in_clear", "connection", connection)
	}
	trust, err := p.TLS(connection)
	if err != nil {
		return nil, err
	}
	token, err := p.BranchToken()
	return byWeb{address, token, &http.Transport{TLSClientConfig: trust, Proxy: http.ProxyFromEnvironment}}, err
}

// byFolder leaves pieces in the branch's own folder.
type byFolder struct {
	*dropfolder.TransferFolder
	branch, place string
}

func (s byFolder) way() string { return s.place }

func (s byFolder) put(ctx context.Context, p piece, content *io.SectionReader) error {
	return s.Put(ctx, path.Join(s.branch, p.String()), content, content.Size())
}

func (s byFolder) standards(ctx context.Context, read func(io.Reader) error) error {
	err := s.Read(ctx, path.Join(s.branch, standardsFile), read)
	if errors.Is(err, fs.ErrNotExist) {
		return message.Error("branch.standards_missing", "cause", err)
	}
	return err
}

func (s byFolder) inventory(ctx context.Context, content *io.SectionReader) error {
	return s.Put(ctx, path.Join(s.branch, inventoryFile), content, content.Size())
}

// requestTimeout gives a piece time to cross a line of 32 kbit/s.
const requestTimeout = 5 * time.Minute

// byWeb calls head office's API, and follows no redirect.
type byWeb struct {
	root      *url.URL
	token     string
	transport *http.Transport
}

func (w byWeb) way() string { return w.root.Redacted() }

func (w byWeb) Close() { w.transport.CloseIdleConnections() }

func (w byWeb) put(ctx context.Context, p piece, content *io.SectionReader) error {
	return w.call(ctx, http.MethodPut, "pieces/"+p.String(), content, func(body io.Reader) error {
		var receipt PieceReceipt
		err := json.NewDecoder(body).Decode(&receipt)
		if err == nil && p.number == p.of && !receipt.Whole {
			return refusal("bundle.pieces_missing")
		}
		return err
	})
}

func (w byWeb) standards(ctx context.Context, read func(io.Reader) error) error {
	return w.call(ctx, http.MethodGet, "standards", nil, read)
}

func (w byWeb) inventory(ctx context.Context, content *io.SectionReader) error {
	return w.call(ctx, http.MethodPut, inventoryFile, content, func(io.Reader) error { return nil })
}

func (w byWeb) call(ctx context.Context, method, route string, body io.Reader, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, w.root.JoinPath("api/v1/branch", route).String(), body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+w.token)
	response, err := w.transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("reach %s: %w", w.root.Host, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusOK {
		return read(response.Body)
	}
	var fault struct{ Detail string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 4096)).Decode(&fault) // a proxy's answer has none
	if response.StatusCode == http.StatusConflict {
		return refusal("bundle.refused", "reason", fault.Detail)
	}
	return message.Error("branch.answer_unexpected", "host", w.root.Host, "status", response.Status, "detail", fault.Detail)
}
