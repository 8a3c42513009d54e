package project

import (
	"errors"
	"slices"
)

// views names what users' SQL can read.
func (p *Project) views() (names []string) {
	for _, feed := range p.Feeds {
		names = append(names, feed.Name)
	}
	for _, k := range p.KPIs {
		names = append(names, k.View())
	}
	return names
}

// CheckJobsAfter refuses the SQL of a job that reads what only an earlier reading of the project had.
// The stores cannot tell, since they keep such a view until it is dropped.
func (p *Project) CheckJobsAfter(earlier *Project) (faults error) {
	for _, gone := range earlier.views() {
		if slices.Contains(p.views(), gone) {
			continue
		}
		for _, job := range p.Jobs {
			for i, step := range job.Steps {
				if p.readsTable(step.Check, gone) || p.readsTable(step.If, gone) || step.Export != nil && p.readsTable(step.Export.SQL, gone) {
					faults = errors.Join(faults, Fault(job.At(item("steps", i)), "job.reads_removed", "name", gone))
				}
			}
		}
	}
	return faults
}

// readsTable tells whether some SQL has a name that is no column of the feeds which it reads.
func (p *Project) readsTable(sql Expression, name string) bool {
	names := sql.Names()
	return slices.Contains(names, name) && !slices.ContainsFunc(p.Feeds, func(feed *Feed) bool {
		_, err := feed.Field(name)
		return err == nil && slices.Contains(names, feed.Name)
	})
}
