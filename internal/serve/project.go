package serve

import (
	"context"
	"errors"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/model"
)

// complete gives a project the columns of its models. While the stores do not answer it stays partial, which is enough
// to receive streams. The error is a fault in its files.
func (s *Server) complete(ctx context.Context, p *project.Project) (*project.Project, error) {
	if !p.Partial() {
		return p, nil
	}
	s.awaitFirstTry(ctx)
	if s.Stores() == nil {
		return p, nil
	}
	whole, err := model.Complete(ctx, p, s.stores)
	if _, inFiles := errors.AsType[*project.Error](err); inFiles {
		return nil, err
	}
	if s.report(ctx, "read the models", err); err != nil {
		return p, nil
	}
	return whole, nil
}
