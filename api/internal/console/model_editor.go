package console

import (
	"errors"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/operate/draft"
	"github.com/decant-etl/decant/internal/operate/plan"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

const modelEditorPath = "/model-editor"

type modelEditorView struct {
	Name            string
	Query, Settings *openFile
	// Plan is that of texts that have been checked, and Planned its mark.
	Plan    []plan.Change
	Planned string
	Preview *service.Result
	Faults  []faultyLine
}

// Files has the query and the settings.
func (v modelEditorView) Files() []*openFile { return []*openFile{v.Query, v.Settings} }

// faultyLine is one that an error names, which the page quotes because its controls do not number their lines.
type faultyLine struct {
	project.Position
	Text string
}

func (r *request) modelPaths(name string) (query, settings string) {
	return project.ModelFolder + "/" + name + ".sql", r.fileOf(project.ModelFolder, name)
}

// modelFiles opens a model's two files, which need not exist.
func (r *request) modelFiles(name string) (view modelEditorView, err error) {
	query, settings := r.modelPaths(name)
	if view.Query, err = r.openFile(query); err == nil {
		view.Settings, err = r.openFile(settings)
	}
	view.Name = name
	return view, err
}

func showModelEditor(r *request) error {
	return r.editModel(func(*modelEditorView) error { return nil })
}

// editModel shows the texts that were posted, or else the files, with what try makes of them.
func (r *request) editModel(try func(*modelEditorView) error) error {
	view, err := r.modelFiles(r.query.Get("name"))
	if err != nil {
		return err
	} else if !view.Query.Exists && !view.Settings.Exists && view.Query.Text+view.Settings.Text == "" {
		view.Query.Text, view.Settings.Text = draft.Model(draft.Subject(r.user.Project, r.query.Get("feed")))
	}
	r.preset("text", view.Query.Text)
	r.preset("version", view.Query.Version)
	r.preset("settings", view.Settings.Text)
	r.preset("settings_version", view.Settings.Version)
	err = try(&view)
	view.Faults = faultyLines(err, map[string]string{view.Query.Path: r.typed("text"), view.Settings.Path: r.typed("settings")})
	if err := r.tolerate(err); err != nil {
		return err
	}
	return r.show("model_editor", view)
}

func faultyLines(err error, texts map[string]string) (lines []faultyLine) {
	if joined, is := err.(interface{ Unwrap() []error }); is {
		for _, part := range joined.Unwrap() {
			lines = append(lines, faultyLines(part, texts)...)
		}
		return slices.Compact(lines)
	}
	if fault, is := errors.AsType[*project.Error](err); is {
		text, ours := texts[fault.At.File]
		if all := strings.Split(text, "\n"); ours && fault.At.Line > 0 && fault.At.Line <= len(all) {
			return []faultyLine{{fault.At, all[fault.At.Line-1]}}
		}
	}
	return nil
}

// modelEdits has the settings first, so that no server builds a new query without its rules. Blank settings have no file.
func (r *request) modelEdits() []service.Edit {
	query, settings := r.modelPaths(r.query.Get("name"))
	edits := []service.Edit{{Path: settings, Version: r.word("settings_version")}, {Path: query, Version: r.word("version"), Text: new(r.typed("text"))}}
	if r.word("settings") != "" {
		edits[0].Text = new(r.typed("settings"))
	}
	return edits
}

func checkModel(r *request) error {
	return r.editModel(func(view *modelEditorView) error {
		file, err := r.user.Files.SaveAll(r.ctx, true, r.modelEdits()...)
		if err == nil {
			r.checked(file)
			view.Plan, view.Planned = file.Plan, planMark(file.Plan)
		}
		return err
	})
}

func previewModel(r *request) error {
	return r.editModel(func(view *modelEditorView) (err error) {
		if view.Preview, err = r.user.Files.PreviewModel(r.ctx, view.Name, r.modelEdits()...); err == nil {
			r.warn(view.Preview.Notices)
			err = r.labelResult(&view.Preview.Table)
		}
		return err
	})
}

func saveModel(r *request) error {
	planned, err := r.user.Files.PlanOf(r.ctx, r.modelEdits()...)
	if _, faulty := errors.AsType[*project.Error](err); err != nil && !faulty {
		return err
	} else if faulty || r.mustShow(planned) {
		return r.editModel(func(view *modelEditorView) error {
			view.Plan, view.Planned = planned, planMark(planned)
			return err
		})
	}
	return r.save(address(r.here, "name", r.query.Get("name")), r.modelEdits()...)
}

// removeModel takes the query first, so that no server builds it without its rules.
func removeModel(r *request) error {
	query, settings := r.modelPaths(r.query.Get("name"))
	edits := []service.Edit{{Path: query, Version: r.word("version")}}
	if version := r.word("settings_version"); version != "" {
		edits = append(edits, service.Edit{Path: settings, Version: version})
	}
	return r.save("/models", edits...)
}
