package project

import "slices"

// Approval is a kind of change for which a project can demand a second person.
type Approval string

// The kinds.
const (
	ApproveRelease    Approval = "release"
	ApproveUndo       Approval = "undo"
	ApproveCorrection Approval = "correction"
)

// NeedsApproval tells whether a second person must approve such a change.
func (p *Project) NeedsApproval(kind Approval) bool { return slices.Contains(p.Approval, kind) }

func (p *Project) checkApproval(d *document) {
	for i := range p.Approval {
		oneOf(d, item("approval", i), "noun.approval", &p.Approval[i], ApproveRelease, ApproveUndo, ApproveCorrection)
	}
}
