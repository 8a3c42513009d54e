package kpi

import (
	"context"

	"github.com/decant-etl/decant/layers"
)

func (k keeper) Test(ctx context.Context, change *layers.Change) ([]string, error) { return nil, nil }
