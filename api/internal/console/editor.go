package console

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/draft"
	"github.com/decant-etl/decant/internal/operate/plan"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
	"github.com/decant-etl/decant/internal/store/control"
)

// stepKinds are those that one value describes, which the job editor can add.
var stepKinds = []string{"load", "kpi_test", "check", "conform", "wait_file", "wait_until", "reconcile", "archive", "backup", "verify_backup", "job"}

// fileOf is the path of a definition's file, or of the one that it would get.
func (r *request) fileOf(folder, name string) string {
	if short := folder + "/" + name + ".yml"; slices.Contains(r.user.Project.Files(), short) {
		return short
	}
	return folder + "/" + name + ".yaml"
}

// nameOf is the name of what a file defines.
func nameOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

type editorView struct {
	*openFile
	// Upload leads to the page that sends a file to a saved feed.
	Folder, Upload string
	// Plan is that of a text that has been checked, and Planned its mark.
	Plan    []plan.Change
	Planned string
	// Sample and Rejects are set once a feed has been tried on a sample.
	Sample  *service.Sample
	Rejects *rejectGroup
	// Graph and Steps are those of a job whose text is valid.
	Graph            *graph
	Steps, StepKinds []string
}

// openFile is a file as an editor starts from it. Its text is that of an earlier version if the address asks for one, or for that of a removed file.
type openFile struct {
	service.File
	Exists   bool
	Versions []control.FileVersion
}

func (r *request) openFile(path string) (*openFile, error) {
	open := &openFile{File: service.File{Path: path}}
	file, err := r.user.Files.Get(path)
	if _, absent := errors.AsType[service.NotFound](err); err == nil {
		open.File, open.Exists = *file, true
	} else if !absent {
		return nil, err
	}
	versions, err := r.user.Files.Versions(r.ctx, &service.FileQuery{Path: path, Page: service.Page{Limit: pageSize}})
	if err != nil {
		return nil, err
	}
	open.Versions = versions.Data
	for _, version := range open.Versions {
		wanted := fmt.Sprint(version.ID) == r.query.Get("earlier") || r.query.Has("removed") && !r.query.Has("earlier") && !open.Exists
		if wanted && version.Text != nil && !r.filledIn {
			open.Text = *version.Text
			r.notices = append(r.notices, notice{Tone: careful, Text: r.t("This is the text of %v. Save it to go back to it.", when(&version.At))})
			break
		}
	}
	return open, nil
}

func showEditor(r *request) error { return r.edit(editorView{}) }

// edit shows the text that was posted, or else the file's. A model's files have an editor of their own.
func (r *request) edit(view editorView) (err error) {
	if view.openFile, err = r.openFile(r.query.Get("path")); err != nil {
		return err
	}
	view.Folder, view.StepKinds = path.Dir(view.Path), stepKinds
	if view.Folder == project.ModelFolder && r.Method == http.MethodGet {
		return r.redirect(address(modelEditorPath, "name", nameOf(view.Path), "feed", r.query.Get("feed"), "removed", r.query.Get("removed")))
	} else if !view.Exists && view.Text == "" {
		view.Text = r.firstText(view.Folder)
	}
	if !r.filledIn {
		r.tellUnserved()
	}
	if view.Folder == "feeds" || view.Folder == "dictionaries" {
		view.Upload = r.uploadLink(nameOf(view.Path))
	}
	r.preset("text", view.Text)
	r.preset("version", view.Version)
	if view.Folder == "jobs" {
		// A text that is not valid has no graph, and checking or saving it says why.
		if steps, names, err := r.user.Files.DraftSteps(r.Context(), view.Path, r.typed("text")); err == nil {
			view.Graph, view.Steps = r.stepGraph(steps), names
		}
	}
	return r.show("editor", view)
}

func (r *request) warn(warnings []string) {
	for _, warning := range warnings {
		r.notices = append(r.notices, notice{Tone: careful, Text: r.say(warning)})
	}
}

func checkFile(r *request) error {
	if err := r.writeStep(); err != nil {
		return err
	}
	file, err := r.user.Files.Save(r.ctx, r.query.Get("path"), service.FileChange{Text: new(r.typed("text")), DryRun: true})
	if err != nil {
		return err
	}
	r.checked(file)
	return r.edit(editorView{Plan: file.Plan, Planned: planMark(file.Plan)})
}

func (r *request) checked(file *service.File) {
	r.notices = append(r.notices, notice{Tone: good, Text: r.t("The project is valid with this text. It is not saved yet.")})
	r.warn(file.Warnings)
}

func trySample(r *request) error { return r.sample(service.Matching{}) }

// applyMatching reads one control "from.COLUMN" for each name that a column is read from, and the ticks that add columns.
func applyMatching(r *request) error {
	matching := service.Matching{From: map[string][]string{}, Add: r.ticks("add")}
	for name := range r.PostForm {
		if column, found := strings.CutPrefix(name, "from."); found {
			matching.From[column] = r.PostForm[name]
		}
	}
	return r.sample(matching)
}

func (r *request) sample(matching service.Matching) error {
	return r.upload(func(name string, content io.Reader) error {
		sample, err := r.user.Files.TrySample(r.ctx, r.query.Get("path"), r.typed("text"), service.Upload{Name: name, Encoding: r.word("encoding"), Content: content}, matching)
		if sample == nil {
			return err
		} else if err != nil {
			r.report(err)
		}
		view := editorView{Sample: sample}
		r.form.Set("text", sample.Text)
		if len(sample.Rejects) > 0 {
			view.Rejects = &rejectGroup{Feed: sample.Feed.Name, Columns: sample.Feed.Columns}
			for _, reject := range sample.Rejects {
				view.Rejects.Rows = append(view.Rejects.Rows, rowOf(sample.Feed, reject))
			}
		}
		if err := r.labelSample(sample); err != nil {
			r.report(err)
		}
		return r.edit(view)
	})
}

func (r *request) labelSample(sample *service.Sample) error {
	if sample.Preview == nil {
		return nil
	}
	shown := codesOf(&sample.Preview.Table)
	for _, reject := range sample.Rejects {
		for column, code := range reject.Values {
			shown.add(column, code)
		}
	}
	r.tabled = sample.Feed.Name
	return r.label(r.tabled, shown, func(column string) *project.Feed { return r.user.Project.LabelsOf(sample.Feed, column) })
}

// writeStep moves what the job editor's controls have into the text, whichever button was pressed.
func (r *request) writeStep() error {
	if r.word("kind") == "" && r.word("step")+r.word("subject")+r.word("retries")+strings.Join(r.ticks("after"), "") != "" {
		return project.AsUsage(message.Plain(r.t("Choose what the new step does, or empty its form.")))
	}
	text := r.typed("text")
	retries, err := r.number("retries")
	if err == nil && r.word("schedule") != "" {
		text, err = draft.Set(text, r.word("schedule"), "schedule")
	}
	if err == nil && r.word("kind") != "" {
		text, err = draft.AddStep(text, draft.Step{Name: r.word("step"), Kind: r.word("kind"), Subject: r.word("subject"), After: r.ticks("after"), Retries: retries})
	}
	if err != nil {
		return err
	}
	r.form.Set("text", text)
	for _, name := range []string{"step", "kind", "subject", "after", "retries", "schedule"} {
		r.form.Del(name)
	}
	return nil
}

func saveFile(r *request) error {
	if err := r.writeStep(); err != nil {
		return err
	}
	edit := service.Edit{Path: r.query.Get("path"), Text: new(r.typed("text")), Version: r.word("version")}
	planned, err := r.user.Files.PlanOf(r.ctx, edit)
	if err != nil {
		return err
	} else if r.mustShow(planned) {
		return r.edit(editorView{Plan: planned, Planned: planMark(planned)})
	}
	return r.save(address(r.here, "path", edit.Path), edit)
}

// mustShow tells whether a plan has to be read before its text is saved, and says so on the page.
func (r *request) mustShow(planned []plan.Change) bool {
	mark := planMark(planned)
	if mark == "" || mark == r.word("planned") {
		return false
	}
	r.notices = append(r.notices, notice{Tone: careful, Text: r.t("It is not saved yet. Read its plan, and then save again.")})
	return true
}

func removeFile(r *request) error {
	return r.save("/files", service.Edit{Path: r.query.Get("path"), Version: r.word("version")})
}

func (r *request) save(then string, edits ...service.Edit) error {
	saved, err := r.user.Files.SaveAll(r.ctx, false, edits...)
	if err != nil {
		return err
	}
	r.user.Files.AwaitReload(r.ctx, reloadPatience)
	n := notice{Tone: good, Text: r.t("%v is saved.", saved.Path)}
	if edits[len(edits)-1].Text == nil {
		n.Text = r.t("%v is removed.", edits[0].Path)
	}
	if len(saved.Warnings) > 0 {
		n.Tone, n.Text = careful, n.Text+" "+shortened(r.say(strings.Join(saved.Warnings, "; ")), 400)
	}
	if waitsForAdmin(saved.Plan) {
		then = "/plan"
	}
	return r.leave(then, n)
}
