package service

import (
	"context"
	"encoding/hex"
	"errors"
	"io"

	"github.com/decant-etl/decant/internal/operate/branch"
)

// asBranch demands a branch's own token, and so gives the only name under which it can send.
func (a Branches) asBranch() (branch.Office, string, error) {
	name, ok := branch.Of(a.r.Project, a.r.granted.Rights)
	if !ok || a.r.Who.User != "" {
		return branch.Office{}, "", forbidden("access.branch_token_needed")
	}
	return a.r.app.Office, name, nil
}

func refusedBundle(err error) error {
	if refusal, refused := errors.AsType[branch.Refusal](err); refused {
		return Refused{refusal}
	}
	return err
}

// TakePiece stores a piece of one of the asker's bundles.
func (a Branches) TakePiece(ctx context.Context, piece string, content io.Reader) (*branch.PieceReceipt, error) {
	office, name, err := a.asBranch()
	if err != nil {
		return nil, err
	}
	receipt, err := office.Take(ctx, name, piece, content)
	if err == nil && receipt.Whole {
		err = a.r.Audit(ctx, "send bundle", name, piece)
	}
	return &receipt, refusedBundle(err)
}

// TakeInventory records what the asker says of its definitions.
func (a Branches) TakeInventory(ctx context.Context, content io.Reader) (*struct{}, error) {
	office, name, err := a.asBranch()
	if err != nil {
		return nil, err
	} else if err := office.TakeInventory(ctx, name, content); err != nil {
		return nil, refusedBundle(err)
	}
	return &struct{}{}, a.r.Audit(ctx, "send inventory", name, "")
}

// Standards hands send the standard dictionaries and components and the newest version, sealed for the asker.
func (a Branches) Standards(ctx context.Context, send func(*io.SectionReader) error) error {
	office, name, err := a.asBranch()
	if err != nil {
		return err
	}
	key, err := hex.DecodeString(a.r.Who.Account)
	if err := errors.Join(err, a.r.Audit(ctx, "pull standards", name, "")); err != nil {
		return err
	}
	return refusedBundle(office.Standards(ctx, key, send))
}
