package approval

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// arguments are the part of a request that may have masked values in clear.
type arguments struct {
	Action
	Hidden map[string]map[string]string `json:"hidden,omitempty"`
}

// readFile gives nil for an action that has no file.
func readFile(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, project.Usage("load.file_unreadable", "file", filepath.Base(path), "cause", errors.Unwrap(err))
	}
	content, err := io.ReadAll(io.LimitReader(file, MaxFile+1))
	if len(content) > MaxFile {
		err = project.Usage("request.upload_too_large", "limit", MaxFile>>20)
	}
	return content, errors.Join(err, file.Close())
}

// store adds a request, with its arguments and its file encrypted under the project's secret.
func (r Requests) store(ctx context.Context, a *control.Approval, action Action, file []byte) error {
	key, err := r.Control.Secret(ctx)
	if err != nil {
		return err
	}
	text, err := json.Marshal(arguments{action, a.Effect.Hidden})
	if err == nil {
		text, err = sealed.Key(key[:]).Seal(text)
	}
	if err == nil && file != nil {
		file, err = sealed.Key(key[:]).Seal(file)
	}
	if err != nil {
		return err
	}
	return r.Control.AddApproval(ctx, a, text, file)
}

func (r Requests) open(ctx context.Context, id int64, withFile bool) (kept arguments, file []byte, err error) {
	key, err := r.Control.Secret(ctx)
	if err != nil {
		return kept, nil, err
	}
	text, file, err := r.Control.ApprovalContent(ctx, id, withFile)
	if err == nil && text == nil {
		err = errDecided
	}
	if err == nil {
		text, err = sealed.Key(key[:]).Open(text)
	}
	if err == nil && file != nil {
		file, err = sealed.Key(key[:]).Open(file)
	}
	if err == nil {
		err = json.Unmarshal(text, &kept)
	}
	return kept, file, err
}

// pendingTwin gives the number of a pending request that would do just the same, or 0.
func (r Requests) pendingTwin(ctx context.Context, a *control.Approval, file []byte) (int64, error) {
	pending, err := r.Control.PendingApprovals(ctx)
	for _, other := range pending {
		if other.Feed != a.Feed || other.Action != a.Action || other.Effect.Basis != a.Effect.Basis || !maps.EqualFunc(other.Scope, a.Scope, slices.Equal) {
			continue
		}
		// The basis has stars for masked values.
		kept, content, err := r.open(ctx, other.ID, true)
		if err != nil && !errors.Is(err, errDecided) {
			return 0, err
		} else if err == nil && bytes.Equal(content, file) && maps.EqualFunc(kept.Hidden, a.Effect.Hidden, maps.Equal) {
			return other.ID, nil
		}
	}
	return 0, err
}
