package console

import (
	"cmp"
	"slices"

	"github.com/decant-etl/decant/internal/service"
)

func (r *request) isModel(name string) bool {
	feed, err := r.user.Project.Feed(name)
	return err == nil && feed.Model != nil
}

func showModels(r *request) error { return r.showModels(nil) }

func (r *request) showModels(tests []service.ModelTest) error {
	models, err := r.user.Models.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	return r.show("models", struct {
		Models   []service.Model
		Tests    []service.ModelTest
		Testable bool
	}{models.Data, tests, slices.ContainsFunc(models.Data, func(m service.Model) bool { return r.user.Models.MayBuild(m.Name) })})
}

// buildModel takes the name from the button that was pressed: "full" for a build of all days, or else "model".
func buildModel(r *request) error {
	return r.made(r.user.Models.Build(r.ctx, cmp.Or(r.word("full"), r.word("model")), r.form.Has("full")))
}

func testModels(r *request) error {
	tests, err := r.user.Models.Test(r.ctx, r.word("model"))
	if err != nil {
		return err
	} else if len(tests.Data) == 0 {
		r.notices = append(r.notices, notice{Tone: careful, Text: r.t("Nothing was tested, since there is no model that you may build.")})
	}
	return r.showModels(tests.Data)
}
