package intake

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// recentParts bounds the entries of the register among which the start of a growing file is looked for.
const recentParts = 2000

// divide cuts growing files into their parts. The register knows a part by the content of the file up to its end.
func (in *intake) divide(ctx context.Context, files []*candidate) (parts []*candidate, err error) {
	if !in.feed.Source.Grows {
		return files, nil
	}
	held, err := in.locked.HeldBatches(ctx)
	if err != nil {
		return nil, err
	}
	retrying := in.asked || slices.ContainsFunc(held, in.worthRetrying)
	statuses, err := in.inbox.registered(ctx)
	if err != nil {
		return nil, err
	}
	unrecognised := map[*candidate][]*control.File{}
	for _, file := range files {
		if file.input.Records == nil && file.entry.Size < file.found.Size {
			in.remark("load.last_line_waits", "file", file.entry.Name)
		}
		if file.input.Records == nil && file.entry.Size == 0 {
			continue
		}
		decided := statuses[file.entry.SHA256] != "" && !retrying
		if !decided {
			if err := in.inbox.fetchAll(ctx, []*candidate{file}); err != nil {
				return nil, err
			}
		}
		file.continues = decided
		if decided || file.input.Records != nil {
			parts = append(parts, file)
			continue
		}
		known, err := in.control.Parts(ctx, in.feed.Name, file.entry.Name, recentParts)
		if err != nil {
			return nil, err
		}
		// A copy of the file in this same run, as a rotation leaves it, is as good as taken.
		for _, part := range parts {
			if part.hashed && statuses[part.entry.SHA256] == "" {
				planned := part.entry
				planned.Status, planned.Counts.Read = control.Published, 1
				known = append(known, &planned)
			}
		}
		own, err := in.partsOf(ctx, file, known)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.entry.Name, err)
		}
		parts = append(parts, own...)
		if own[0] == file && file.hold == "" {
			unrecognised[file] = known
		}
	}
	for file, known := range unrecognised {
		file.continues = in.rotated(file.entry.Name, known, parts)
	}
	return parts, nil
}

// rotated tells whether what was last published under a name lives on under another, so that the name is free for a new file.
func (in *intake) rotated(name string, known []*control.File, parts []*candidate) bool {
	own := Replaceable(in.feed, slices.DeleteFunc(slices.Clone(known), func(f *control.File) bool { return f.Name != name }))
	if len(own) == 0 {
		return false
	}
	end := slices.MaxFunc(own, func(a, b *control.File) int { return cmp.Compare(a.Size, b.Size) }).SHA256
	successor := func(f *control.File) bool {
		return f.Name != name && (f.SHA256 == end || f.Details.Delivery.After == end)
	}
	return slices.ContainsFunc(known, successor) || slices.ContainsFunc(parts, func(part *candidate) bool { return successor(&part.entry) })
}

// Replaceable narrows the entries of a name, oldest first, to those that new content would take the place of:
// the published ones, and of files that grew only the parts of the last to have the name.
func Replaceable(feed *project.Feed, entries []*control.File) []*control.File {
	published := slices.DeleteFunc(slices.Clone(entries), func(f *control.File) bool { return f.Status != control.Published })
	if !feed.Source.Grows || len(published) == 0 {
		return published
	}
	// A file goes by its first part that has rows, since a header alone starts every file.
	first := map[string]string{}
	for _, part := range entries {
		if first[part.SHA256] = first[part.Details.Delivery.After]; first[part.SHA256] == "" && part.Counts.Read > 0 {
			first[part.SHA256] = part.SHA256
		}
	}
	last := first[published[len(published)-1].SHA256]
	return slices.DeleteFunc(published, func(f *control.File) bool { return first[f.SHA256] != last })
}

// partsOf gives the known parts of a file that are not published, and then what is new.
// A file that departs from what was loaded of it is one part, as if it had been sent again.
func (in *intake) partsOf(ctx context.Context, file *candidate, known []*control.File) ([]*candidate, error) {
	byContent := map[string]*control.File{}
	for _, part := range known {
		// A file that never got in is judged anew and whole, since it may have been sent again.
		superseded := part.Status == control.Held && part.Name == file.entry.Name && in.feed.Resent != project.ResentAppend
		if part.Details.Delivery.From == 0 && part.Status != control.Published && (superseded || part.SHA256 == file.entry.SHA256) {
			continue
		}
		// A header alone starts every file.
		if seen := byContent[part.SHA256]; (part.Counts.Read > 0 || part.Name == file.entry.Name) && (seen == nil || seen.Status != control.Published) {
			byContent[part.SHA256] = part
		}
	}
	last, err := longestStart(ctx, file, byContent)
	if err != nil || last == nil {
		return []*candidate{file}, err
	}
	at := slices.IndexFunc(known, func(next *control.File) bool {
		return next.Details.Delivery.After == last.SHA256 && next.Status == control.Published && next.Counts.Read > 0
	})
	if at >= 0 && last.Size < file.entry.Size {
		if last.Counts.Read > 0 {
			file.hold = message.Text("gate.growing_file_departs", "file", known[at].Name)
		}
		return []*candidate{file}, nil
	}
	cut := func(content string, to int64, delivery control.Delivery) *candidate {
		part := *file
		part.entry.SHA256, part.entry.Size, part.entry.Details.Delivery = content, to, delivery
		part.input.Part, part.continues = &ingest.Part{From: delivery.From, To: to}, true
		return &part
	}
	var parts []*candidate
	if last.Size < file.entry.Size {
		parts = append(parts, cut(file.entry.SHA256, file.entry.Size, control.Delivery{From: last.Size, After: last.SHA256}))
	}
	for part := last; part != nil; part = byContent[part.Details.Delivery.After] {
		if part.Status != control.Published || part.Size == file.entry.Size {
			parts = append(parts, cut(part.SHA256, part.Size, part.Details.Delivery))
		}
	}
	slices.Reverse(parts)
	return parts, nil
}

// longestStart finds, in one pass, the longest of the known contents that the file starts with.
func longestStart(ctx context.Context, file *candidate, known map[string]*control.File) (longest *control.File, err error) {
	var ends []int64
	for _, part := range known {
		if part.Size <= file.entry.Size {
			ends = append(ends, part.Size)
		}
	}
	slices.Sort(ends)
	content, err := os.Open(file.input.Path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	hash, at, buffer := sha256.New(), int64(0), make([]byte, 64<<10)
	for _, end := range slices.Compact(ends) {
		if _, err := io.CopyBuffer(hash, io.LimitReader(content, end-at), buffer); err != nil {
			return nil, err
		} else if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if part := known[hex.EncodeToString(hash.Sum(nil))]; part != nil {
			longest = part
		}
		at = end
	}
	return longest, nil
}
