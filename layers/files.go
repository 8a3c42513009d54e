package layers

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
)

// candidate is an input that may be loaded, with its entry for the register.
type candidate struct {
	input ingest.Input
	entry control.File
	// replaces are the published files of the same name.
	replaces []*control.File
}

// matchFiles lists the files that a feed's source names now. Part 2 comes before part 10.
func (l *Loader) matchFiles(feed *project.Feed) ([]string, error) {
	var paths []string
	for _, pattern := range feed.Source.Files {
		base, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
		if !filepath.IsAbs(base) {
			base = filepath.Join(l.project.Dir, base)
		}
		matches, err := doublestar.Glob(os.DirFS(base), rest, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", pattern, err)
		}
		for _, match := range matches {
			// Hidden files and the lock files of open spreadsheets are no data.
			if !strings.Contains("/"+match, "/.") && !strings.HasPrefix(filepath.Base(match), "~$") || match == rest {
				paths = append(paths, filepath.Join(base, match))
			}
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	slices.SortStableFunc(paths, collate.New(language.Und, collate.Numeric).CompareString)
	if feed.Source.Pick == project.PickLatest && len(paths) > 1 {
		slices.SortStableFunc(paths, func(a, b string) int { return int(modifiedAt(a) - modifiedAt(b)) })
		return paths[len(paths)-1:], nil
	}
	return paths, nil
}

func modifiedAt(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.ModTime().Unix()
}

// stampOf changes whenever the file does: the kernel sets the change time, and no program can set it back.
func stampOf(path string) string {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return ""
	}
	return fmt.Sprintf("%d/%d/%d/%d", stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano())
}

// identify hashes the files, apart from those that are as the register last saw them.
// A file that cannot be opened is left for the reader to fail on.
func (c *custody) identify(ctx context.Context, paths []string) ([]*candidate, error) {
	candidates, names := make([]*candidate, len(paths)), make([]string, len(paths))
	for i, path := range paths {
		if names[i] = path; strings.HasPrefix(path, c.project.Dir+"/") {
			names[i] = path[len(c.project.Dir)+1:]
		}
		names[i] = strings.ToValidUTF8(names[i], "?")
		candidates[i] = &candidate{input: ingest.Input{Name: names[i], Path: path}, entry: control.File{Name: names[i], Stamp: stampOf(path)}}
	}
	known, err := c.control.KnownFiles(ctx, c.feed.Name, names, nil)
	if err != nil {
		return nil, err
	}
	byStamp := map[string]*control.File{}
	for _, file := range known {
		byStamp[file.Stamp] = file
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range candidates {
		if seen := byStamp[file.entry.Stamp]; seen != nil && seen.Stamp != "" {
			file.entry.SHA256, file.entry.Size = seen.SHA256, seen.Size
			continue
		}
		group.Go(func() error {
			if file.hash(ctx) != nil {
				file.entry.SHA256 = "unreadable " + file.entry.Name
			}
			return context.Cause(ctx)
		})
	}
	return candidates, group.Wait()
}

func (f *candidate) hash(ctx context.Context) error {
	file, err := os.Open(f.input.Path)
	if err != nil {
		return err
	}
	f.entry.SHA256, f.entry.Size, err = copyHashing(ctx, io.Discard, file)
	return err
}
