package intake

import (
	"cmp"
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// fileState is what the register makes of a file that lies in the source.
type fileState int

const (
	// fileNew is to be loaded.
	fileNew fileState = iota
	fileLoaded
	// fileCopy has the content of a loaded file of another name.
	fileCopy
	fileHeld
	// fileSetAside was undone, discarded or withdrawn, and only a person loads it again.
	fileSetAside
	// fileCopyOfWithdrawn may be a delivery of its own, or a stray copy of what has since been corrected.
	fileCopyOfWithdrawn
	// fileChangedToCopy was loaded with rows of its own, and now has another file's.
	fileChangedToCopy
)

// register has a feed's earlier files, oldest first, that share a name or a content with those that lie in its source.
type register struct {
	feed              *project.Feed
	byName, byContent map[string][]*control.File
	// present has the content that each name has now, and skipped that with which it was passed over as a copy.
	present, skipped map[string]string
	// last is the newest file that the feed has taken, or is about to.
	last control.Place
}

func newRegister(feed *project.Feed, known []*control.File) *register {
	r := &register{feed: feed, byName: map[string][]*control.File{}, byContent: map[string][]*control.File{}, present: map[string]string{}}
	for _, file := range known {
		r.byName[file.Name], r.byContent[file.SHA256] = append(r.byName[file.Name], file), append(r.byContent[file.SHA256], file)
	}
	return r
}

func registerOf(ctx context.Context, c *feedtx.Locked, files []*candidate) (*register, error) {
	var names, contents []string
	for _, file := range files {
		names, contents = append(names, file.entry.Name), append(contents, file.entry.SHA256)
	}
	known, err := c.Control.KnownFiles(ctx, c.Feed.Name, names, contents)
	if err != nil {
		return nil, err
	}
	r := newRegister(c.Feed, known)
	for i, name := range names {
		r.present[name] = contents[i]
	}
	if r.ordered() {
		if r.skipped, err = c.Control.SkippedFiles(ctx, c.Feed.Name, names); err == nil {
			r.last, err = c.Control.LastFile(ctx, c.Feed.Name)
		}
	}
	return r, err
}

// ordered tells whether a content that is loaded already may still change something, because it comes after another.
func (r *register) ordered() bool { return r.feed.Load == project.Merge && !r.feed.Source.Grows }

// lastOf is the newest of some entries that meets a condition, or nil.
func lastOf(entries []*control.File, wanted func(*control.File) bool) *control.File {
	for _, entry := range slices.Backward(entries) {
		if wanted(entry) {
			return entry
		}
	}
	return nil
}

func isPublished(entry *control.File) bool { return entry.Status == control.Published }

// stateOf also gives the entry that decides it. A file that a person has asked for is not left aside.
func (r *register) stateOf(name, content string, asked bool) (fileState, *control.File) {
	// A file without rows repeats nothing: each stands for its own day without business. Nor does one of other captures.
	same := slices.DeleteFunc(slices.Clone(r.byContent[content]), func(entry *control.File) bool {
		return entry.Name != name && (entry.Counts.Read == 0 || r.captures(entry.Name) != r.captures(name))
	})
	if len(same) == 0 {
		return fileNew, nil
	}
	entry := cmp.Or(lastOf(same, isPublished), same[len(same)-1])
	own := lastOf(same, func(entry *control.File) bool { return entry.Name == name })
	if own != nil && r.changed(name, content) {
		entry = own
		if own.Status == control.Published || own.Status == control.Withdrawn {
			return fileNew, own
		}
	} else if own != nil && (isPublished(own) || r.ordered() && own.Place().After(entry.Place())) {
		entry = own
	}
	switch {
	case asked && !isPublished(entry):
		return fileNew, entry
	case entry.Status == control.Held:
		return fileHeld, entry
	case own == nil && !r.feed.Source.Grows && (entry.Status == control.Withdrawn || r.toBeWithdrawn(entry)):
		return fileCopyOfWithdrawn, entry
	case !isPublished(entry):
		return fileSetAside, entry
	case entry.Name == name:
		return fileLoaded, entry
	case own == nil && r.feed.Load == project.Append && r.changed(name, content):
		return fileChangedToCopy, entry
	case own == nil && r.overtaken(name, content, entry.Place()):
		return fileNew, entry
	}
	return fileCopy, entry
}

func (r *register) captures(name string) project.Captures {
	values, _ := r.feed.Source.ValuesOf(name) // an old name that does not fit has none
	return values.Captures
}

// changed tells whether a name was last loaded with another content.
// Where names are reused for rows that are only added, an old content stays a repeat.
func (r *register) changed(name, content string) bool {
	if r.feed.Source.Grows || r.feed.Load == project.Append && r.feed.Resent == project.ResentAppend {
		return false
	}
	current := lastOf(r.byName[name], isPublished)
	return current != nil && current.SHA256 != content
}

func (r *register) toBeWithdrawn(entry *control.File) bool {
	now := r.present[entry.Name]
	return isPublished(entry) && r.feed.Resent == project.ResentReplace && now != "" && len(r.byContent[now]) == 0
}

// overtaken tells whether another file was taken between a content and its coming under a new name.
func (r *register) overtaken(name, content string, at control.Place) bool {
	return r.ordered() && r.skipped[name] != content && r.last.After(at)
}
