package branch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/operate/standard"
)

// A branch's inventory of its definitions travels as a bundle that has only a manifest.
const (
	inventoryFile = "inventory"
	maxInventory  = 4 << 20
	// inventoryRepeat is when one that has not changed is sent again, since head office may have lost it.
	inventoryRepeat = time.Hour
)

// inventory has a key of its own, so that no other bundle under the same token passes for one.
type inventory struct {
	Inventory *standard.Inventory `json:"inventory"`
}

// Registry is the office's part in the standard.
func (o Office) Registry() standard.Registry {
	return standard.Registry{Project: o.Project, Control: o.Control}
}

// sendInventory leaves out one that has just gone the same way, unless always is set.
func (o Office) sendInventory(ctx context.Context, to transport, always bool) error {
	key, err := o.key()
	if err != nil {
		return err
	}
	_ = o.reread(ctx) // while its files are broken, a server runs those that it has
	own, err := o.Registry().Inventory(ctx)
	if err != nil {
		return err
	}
	text, err := json.Marshal(own)
	if err != nil {
		return err
	}
	mark, note := fmt.Appendf(nil, "%x", sha256.Sum256(fmt.Append(text, to.way(), key))), o.folder(inventoryFile+".sent")
	noted, _ := os.ReadFile(note) // without it, the inventory is sent
	if info, err := os.Stat(note); !always && err == nil && bytes.Equal(noted, mark) && time.Since(info.ModTime()).Abs() < inventoryRepeat {
		return nil
	}
	own.MadeAt = time.Now()
	return o.inScratch(func(dir string) error {
		name := filepath.Join(dir, inventoryFile)
		if err := writeBundle(name, standardsFormat, key, inventory{&own}, nil, nil); err != nil {
			return err
		}
		sealed, err := os.ReadFile(name)
		if err == nil {
			err = persist(ctx, func() error {
				return to.inventory(ctx, io.NewSectionReader(bytes.NewReader(sealed), 0, int64(len(sealed))))
			})
		}
		if err != nil {
			return fmt.Errorf("send the inventory: %w", err)
		}
		return os.WriteFile(note, mark, 0o600)
	})
}

// TakeInventory records one that is sealed with a valid token of the branch.
func (o Office) TakeInventory(ctx context.Context, branch string, content io.Reader) error {
	valid, err := o.credentials(ctx, branch)
	if err != nil {
		return err
	}
	return o.inScratch(func(dir string) error {
		name := filepath.Join(dir, inventoryFile)
		if err := save(name, io.LimitReader(content, maxInventory)); err != nil {
			return err
		}
		for _, c := range valid {
			var sent inventory
			rest, err := openBundle(name, c.key, &sent)
			if errors.Is(err, errForeign) {
				continue
			} else if err == nil {
				err = errors.Join(rest.eachChunk(func(string, []byte) error { return nil }), rest.Close())
			}
			if err != nil || sent.Inventory == nil {
				return refusal("bundle.damaged")
			} else if sent.Inventory.Branch != branch {
				return refusal("bundle.other_branch", "claimed", sent.Inventory.Branch, "branch", branch)
			}
			return o.Registry().Record(ctx, *sent.Inventory)
		}
		return refusal("bundle.token_replaced", "cause", errForeign)
	})
}

// collectInventory passes over one that is refused: the branch sends another within the hour, and its bundles tell of a bad token.
func (o Office) collectInventory(ctx context.Context, folder *dropfolder.TransferFolder, branch string, remove bool) error {
	file := path.Join(branch, inventoryFile)
	err := folder.Read(ctx, file, func(content io.Reader) error {
		if err := o.TakeInventory(ctx, branch, content); !isRefusal(err) {
			return err
		}
		return nil
	})
	if err == nil && remove {
		return folder.Remove(ctx, file)
	}
	return err
}
