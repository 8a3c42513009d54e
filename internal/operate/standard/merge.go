package standard

import (
	"bytes"
	"errors"
	"path"

	"github.com/decant-etl/decant/internal/base/fileset"
	"github.com/decant-etl/decant/internal/base/message"
)

// merge is what it takes for a branch's files to follow head office's.
type merge struct {
	changes []fileset.Change
	// overwritten has the branch's own contents that the changes do away with.
	overwritten Files
}

// mergeFiles goes from what the branch had from head office to what it is to have. A local edit stays while head office
// leaves that file alone. Where both have changed a file, it fails, unless replace is set: then no local edit stays.
func mergeFiles(dir string, had, next installed, replace bool) (m merge, conflicts error) {
	base, offered := had.files(), next.files()
	m.overwritten = Files{}
	for _, file := range paths(had.Version.Files, offered) {
		if !mayHave(file) {
			return m, message.Error("standard.path_forbidden", "file", file)
		}
		local, err := fileset.Content(dir, file)
		if err != nil {
			return m, err
		}
		was, now := base[file], offered[file]
		unnumbered := now != nil && next.Version.Files[file] == nil
		// Earlier releases recorded nothing of what they pulled.
		unrecorded := was == nil && unnumbered && (bytes.HasPrefix(plain(file, local), []byte(PulledMark)) || path.Dir(file) == "components" && len(had.Unnumbered) == 0)
		edited := !same(file, local, was) && !same(file, local, now)
		switch {
		case local == nil && unnumbered:
		case fileset.Equal(plain(file, local), now), !replace && fileset.Equal(was, now), edited && !replace && same(file, was, now):
			continue
		case !edited || replace || unrecorded:
		case was == nil:
			conflicts = errors.Join(conflicts, message.Error("branch.own_file", "file", file))
		default:
			conflicts = errors.Join(conflicts, message.Error("standard.edited_on_both_sides", "file", file))
		}
		if m.changes = append(m.changes, fileset.Change{Path: file, Old: local, New: now}); local != nil && !fileset.Equal(plain(file, local), was) && (was != nil || !unrecorded || edited) {
			m.overwritten[file] = local
		}
	}
	return m, conflicts
}
