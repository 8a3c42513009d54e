package console

import (
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/branch"
	"github.com/decant-etl/decant/internal/operate/standard"
	"github.com/decant-etl/decant/internal/service"
	"github.com/decant-etl/decant/internal/store/control"
)

type standardView struct {
	Standings []standard.BranchStanding
	Versions  []control.StandardVersion
	// Definitions are those of the branch that the address names, and Files those of its version.
	Definitions          []standard.Definition
	Files                []standard.VersionFile
	Admin, Publish, Pull bool
}

func showStandard(r *request) error {
	all, p := service.Page{Limit: service.MaxLimit}, r.user.Project
	standings, err := r.user.Branches.Standings(r.ctx, &all)
	if err != nil {
		return err
	}
	versions, err := r.user.Branches.Versions(r.ctx, &all)
	if err != nil {
		return err
	}
	view := standardView{Standings: standings.Data, Versions: versions.Data, Admin: r.mayAll(access.Admin)}
	view.Publish, view.Pull = view.Admin && len(p.Branches.Names) > 0, view.Admin && p.HeadOffice != nil && p.HeadOffice.Connection != ""
	if name := r.query.Get("branch"); name != "" {
		definitions, err := r.user.Branches.Definitions(r.ctx, &service.DefinitionQuery{Branch: name, Page: all})
		if err != nil {
			return err
		}
		view.Definitions = definitions.Data
	}
	if r.query.Has("version") {
		number, err := r.number("version")
		if err != nil {
			return err
		}
		files, err := r.user.Branches.VersionFiles(r.ctx, &service.VersionQuery{Version: number, Page: all})
		if err != nil {
			return err
		}
		view.Files = files.Data
	}
	return r.show("standard", view)
}

func publishStandard(r *request) error {
	published, err := r.user.Branches.Publish(r.ctx, standard.Publishing{Note: r.word("note")})
	if err != nil {
		return err
	} else if !published.New {
		return r.done(r.t("Version %v has these files already.", published.Number))
	}
	return r.done(r.t("Version %v is published.", published.Number))
}

func pullStandard(r *request) error {
	pulled, err := r.user.Branches.Pull(r.ctx, standard.Consent{Replace: r.word("replace") != "", AllowLoss: r.word("allow_loss") != ""})
	if err != nil {
		return err
	}
	notices := []notice{{Tone: good, Text: r.t("The branch has what head office hands out.")}}
	for _, one := range pulled.Data {
		if one.Kind == branch.KindReplaced {
			notices = append(notices, notice{Tone: careful, Text: r.t("A local edit was overwritten. Its copy is %v.", one.Name)})
		}
	}
	return r.leave(r.self(), notices...)
}
