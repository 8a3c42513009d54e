package branch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/base/durable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/objectstore"
)

// Head office has these folders, each with one for every branch.
const (
	arriving = "arriving"
	buffer   = "buffer"
)

// Take stores a piece that a branch has sent. With the last one its bundle is checked, and enters the buffer.
func (o Office) Take(ctx context.Context, branch, name string, content io.Reader) (receipt PieceReceipt, err error) {
	p, ok := pieceOf(name)
	if !ok {
		return receipt, project.Usage("bundle.piece_name_invalid")
	}
	data, err := io.ReadAll(io.LimitReader(content, pieceSize+1))
	if err != nil {
		return receipt, err
	} else if len(data) > pieceSize {
		return receipt, o.refuse(ctx, branch, p.label, refusal("bundle.piece_too_large", "limit", pieceSize>>20))
	}
	err = o.alone(ctx, arriving+"/"+branch, func() error {
		folder := o.folder(arriving, branch, fmt.Sprint(p.name, ".", p.of))
		if _, err := objectstore.Folder(o.folder()).PutLocked(ctx, path.Join(arriving, branch, filepath.Base(folder), fmt.Sprint(p.number)),
			bytes.NewReader(data), int64(len(data)), time.Time{}); err != nil {
			return err
		}
		// Pieces mostly come in order, so a gap is found soonest from the end.
		for number := p.of; number > 0; number-- {
			if _, err := os.Stat(filepath.Join(folder, fmt.Sprint(number))); errors.Is(err, os.ErrNotExist) {
				return nil
			}
		}
		err := o.join(ctx, branch, p, folder)
		receipt.Whole = err == nil
		if isRefusal(err) {
			err = o.refuse(ctx, branch, p.label, err)
		} else if err != nil {
			return err
		}
		return errors.Join(err, os.RemoveAll(folder))
	})
	return receipt, err
}

// join puts a bundle into the buffer, once its checksum and its seal have been verified.
func (o Office) join(ctx context.Context, branch string, p piece, folder string) error {
	joined, err := os.Create(filepath.Join(folder, "joined"))
	if err != nil {
		return err
	}
	for number := 1; number <= p.of && err == nil; number++ {
		var data []byte
		if data, err = os.ReadFile(filepath.Join(folder, fmt.Sprint(number))); err == nil {
			_, err = joined.Write(data)
		}
	}
	if err := errors.Join(err, joined.Sync(), joined.Close(), os.MkdirAll(o.folder(buffer, branch), 0o700)); err != nil {
		return err
	}
	if sum, err := sumOf(joined.Name()); err != nil {
		return err
	} else if sum != p.sum {
		return refusal("bundle.damaged")
	}
	// What else may be wrong with it can be mended here, so that is for apply to say.
	if _, content, err := o.open(ctx, branch, joined.Name()); err == nil {
		_ = content.Close()
	} else if isRefusal(err) {
		return err
	}
	if err := os.Rename(joined.Name(), o.folder(buffer, branch, p.name)); err != nil {
		return err
	}
	return durable.SyncFolder(o.folder(buffer, branch))
}

// refuse records why a bundle was not applied, for `decant status`.
func (o Office) refuse(ctx context.Context, branch string, bundle label, cause error) error {
	err := fmt.Errorf("bundle %s of %s from %s: %w", bundle.sequence, bundle.feed, branch, cause)
	if _, unknown := o.Project.Feed(bundle.feed); unknown != nil {
		bundle.feed = ""
	}
	return errors.Join(err, o.Control.SetBranchTrouble(ctx, branch, bundle.feed, err.Error()))
}

// collect takes a branch's pieces from a transfer folder. The branch keeps its bundles, so a server's copy can go at once.
func (o Office) collect(ctx context.Context, folder *dropfolder.TransferFolder, branch string, remove bool) (refusals, err error) {
	names, err := folder.Names(ctx, branch)
	for i := 0; i < len(names) && err == nil; i++ {
		if names[i] == inventoryFile {
			err = o.collectInventory(ctx, folder, branch, remove)
		}
		if _, ok := pieceOf(names[i]); !ok {
			continue
		}
		file := path.Join(branch, names[i])
		err = folder.Read(ctx, file, func(content io.Reader) error {
			_, err := o.Take(ctx, branch, names[i], content)
			if isRefusal(err) {
				refusals, err = errors.Join(refusals, err), nil
			}
			return err
		})
		if err == nil && remove {
			err = folder.Remove(ctx, file)
		}
	}
	if err != nil {
		err = fmt.Errorf("collect from %s: %w", branch, err)
	}
	return refusals, err
}
