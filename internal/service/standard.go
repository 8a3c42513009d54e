package service

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/branch"
	"github.com/decant-etl/decant/internal/operate/standard"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Standings lists the version that each branch runs, with its local changes.
func (a Branches) Standings(ctx context.Context, page *Page) (*List[standard.BranchStanding], error) {
	if err := a.r.needUnlimited(access.Operator); err != nil {
		return nil, err
	}
	standings, err := a.r.app.Office.Registry().Standings(ctx)
	if err != nil {
		return nil, err
	}
	return pageOf(standings, page)
}

// DefinitionQuery picks a branch.
type DefinitionQuery struct {
	Branch string `query:"branch" doc:"By default all."`
	Page
}

// Definitions lists the files that branches run.
func (a Branches) Definitions(ctx context.Context, q *DefinitionQuery) (*List[standard.Definition], error) {
	if err := a.r.needUnlimited(access.Operator); err != nil {
		return nil, err
	}
	definitions, err := a.r.app.Office.Registry().Definitions(ctx, q.Branch)
	if err != nil {
		return nil, project.InParameter("branch", err)
	}
	return pageOf(definitions, &q.Page)
}

// Versions lists those of the standard, newest first.
func (a Branches) Versions(ctx context.Context, page *Page) (*List[control.StandardVersion], error) {
	if err := a.r.needUnlimited(access.Operator); err != nil {
		return nil, err
	}
	versions, err := a.r.control.StandardVersions(ctx)
	if err != nil {
		return nil, err
	}
	for i := range versions {
		versions[i].PublishedAt = *a.r.local(&versions[i].PublishedAt)
	}
	return pageOf(versions, page)
}

// VersionQuery picks a version of the standard.
type VersionQuery struct {
	Version int `query:"version" minimum:"0" doc:"By default the newest."`
	Page
}

// VersionFiles lists a version's files with their texts, for those who may read the project's own.
func (a Branches) VersionFiles(ctx context.Context, q *VersionQuery) (*List[standard.VersionFile], error) {
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	}
	version, err := a.r.app.Office.Registry().Version(ctx, q.Version)
	if err != nil {
		return nil, project.InParameter("version", err)
	}
	return pageOf(version.List(), &q.Page)
}

// Publish freezes the standard's folder as a version, and leaves it on the branches' connection if there is one.
func (a Branches) Publish(ctx context.Context, how standard.Publishing) (*standard.Publication, error) {
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	}
	office := a.r.app.Office
	published, err := office.Registry().Publish(ctx, a.r.Who.Name, standard.Publishing{Note: how.Note, DryRun: true})
	if err != nil || how.DryRun {
		return &published, err
	}
	return &published, a.r.change(ctx, "publish standard", fmt.Sprint(published.Number), how.Note, func(ctx context.Context) (err error) {
		published, _, err = office.PublishVersion(ctx, a.r.Who.Name, how, "")
		return err
	})
}

// Pull takes what head office hands out. The server takes the new files up within seconds.
func (a Branches) Pull(ctx context.Context, consent standard.Consent) (*List[branch.Pulled], error) {
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	} else if len(a.r.Project.Approval) > 0 && consent != (standard.Consent{}) {
		return nil, Refused{message.Error("standard.consent_locked")}
	}
	a.r.service.editing.Lock()
	defer a.r.service.editing.Unlock()
	var pulled []branch.Pulled
	err := a.r.change(ctx, "pull standard", "", fmt.Sprintf("replace=%t allow_loss=%t", consent.Replace, consent.AllowLoss), func(ctx context.Context) (err error) {
		pulled, err = a.r.app.Office.Pull(ctx, branch.Pulling{Consent: consent})
		return err
	})
	list, paging := pageOf(pulled, &Page{Limit: MaxLimit})
	return list, errors.Join(err, paging)
}
