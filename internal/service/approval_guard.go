package service

import (
	"context"
	"path"
	"reflect"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/values"
	"github.com/decant-etl/decant/internal/store/control"
)

// While a project demands approval, an admin could do without a second person by changing the rules or by making one up.
// Such changes are left to whoever has a shell on the server.

// guardSettings refuses a change to what needs approval, to who can log in, and to how long rows and rejects are kept.
func (a Files) guardSettings(drafted *project.Project) error {
	p := a.r.Project
	moved := func(name string) bool { return !reflect.DeepEqual(p.Connections[name], drafted.Connections[name]) }
	dropped := func(kind project.Approval) bool { return !drafted.NeedsApproval(kind) }
	otherLogin := !reflect.DeepEqual(p.Login, drafted.Login) || slices.ContainsFunc(p.Login.Connections(), moved)
	if len(p.Approval) > 0 && (slices.ContainsFunc(p.Approval, dropped) || otherLogin || p.Retention != drafted.Retention) {
		return message.Error("approval.setting_locked")
	}
	return nil
}

// guardDefinition refuses a change to what has loaded rows. A wider tolerance would be a release, and a dictionary's new rows a correction.
func (a Files) guardDefinition(ctx context.Context, edit Edit) error {
	if len(a.r.Project.Approval) == 0 {
		return nil
	}
	locked := path.Dir(edit.Path) == "components" || edit.Path == values.File
	if slices.Contains([]string{"feeds", "dictionaries", project.ModelFolder}, path.Dir(edit.Path)) {
		batches, err := a.r.control.CountBatches(ctx, nameAt(edit.Path))
		if locked = batches > 0; err != nil {
			return err
		}
	}
	if locked {
		return message.Error("approval.definition_locked", "path", edit.Path)
	}
	return nil
}

// guardOperator refuses to make a local operator, or to set another's password, who could then approve for the admin.
func (a Users) guardOperator(before control.Rights, user *control.User, password string) error {
	operates := func(rights control.Rights) bool { return access.Identity{Rights: rights}.Has(access.Operator) }
	if len(a.r.Project.Approval) > 0 && user.Source == "" && operates(user.Rights) && (!operates(before) || password != "" && user.Name != a.r.Who.User) {
		return forbidden("approval.operator_locked")
	}
	return nil
}
