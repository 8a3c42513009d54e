package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/notify"
	"github.com/decant-etl/decant/internal/operate/report/document"
	"github.com/decant-etl/decant/internal/project"
)

// Workbook lays a copy out, in the report's template if it has one.
func (r Reporter) Workbook(report *project.Report, d *document.Document) ([]byte, error) {
	if report.Template == "" {
		return d.Workbook()
	}
	template, err := os.ReadFile(r.Project.Path(report.Template))
	if err != nil {
		return nil, message.Error("report.template_unreadable", "cause", errors.Unwrap(err))
	}
	return d.Fill(template)
}

// FileName names a copy's workbook. A correction never takes the place of what was sent before.
func FileName(report *project.Report, d *document.Document, revision int) string {
	name := notify.FileName(report.Name, d.Date, d.Code)
	if revision > 1 {
		name += fmt.Sprint(".r", revision)
	}
	return name + ".xlsx"
}

func (e *edition) attachment(m *Made) (file notify.Attachment, err error) {
	file.Name = FileName(e.report, m.document, m.Revision)
	if file.Content, err = e.Workbook(e.report, m.document); err != nil {
		return file, fmt.Errorf("%s: %w", file.Name, err)
	}
	return file, nil
}

func (e *edition) write(ctx context.Context, made []*Made, folder string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * min(runtime.NumCPU(), 4)) // half of them wait for the disk
	for _, m := range made {
		group.Go(func() error {
			file, err := e.attachment(m)
			if m.Path = filepath.Join(folder, file.Name); err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
			return export.WriteFile(m.Path, func(to io.Writer) error {
				_, err := to.Write(file.Content)
				return err
			})
		})
	}
	return group.Wait()
}
