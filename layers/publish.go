package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// publish makes the staged attempt visible, all at once. The commit is the point of no return:
// if anything after it is cut short, the next holder of the lock completes it.
func (a *attempt) publish(ctx context.Context, commit control.Commit) error {
	commit.Attempt, commit.Snapshot = a.number, a.after
	if err := a.step(ctx, "attach", a.attach); err != nil {
		return err
	}
	if err := a.step(ctx, "verify", func(ctx context.Context) error { return a.verify(ctx, a.attachments...) }); err != nil {
		return err
	}
	if err := a.step(ctx, "commit", func(ctx context.Context) error { return a.lock.Commit(ctx, commit) }); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := a.step(ctx, "show", a.replaceViews); err != nil {
		return err
	}
	return a.step(ctx, "sweep", a.sweep)
}

func (a *attempt) attach(ctx context.Context) error {
	if err := a.lock.Attaching(ctx, a.number); err != nil {
		return err
	}
	for _, attachment := range a.attachments {
		a.reached("attach " + attachment.To.Name)
		if err := a.warehouse.Attach(ctx, attachment.From, attachment.To); err != nil {
			return err
		}
	}
	return nil
}

// verify proves that each table arrived whole and once: ATTACH is not atomic, and repeats when retried.
func (c *custody) verify(ctx context.Context, attachments ...Attachment) error {
	for _, at := range attachments {
		var same bool
		err := c.warehouse.One(ctx, fmt.Sprintf(
			"SELECT toBool(ifNull((SELECT (count(), sum(cityHash64(%[1]s))) FROM %[2]s) = (SELECT (count(), sum(cityHash64(%[1]s))) FROM %[3]s WHERE %[4]s), 0))",
			at.Identity, at.From, at.To, at.Where), &same)
		if err != nil {
			return err
		}
		if !same {
			return fmt.Errorf("%s does not hold exactly the rows of %s", at.To, at.From)
		}
	}
	return nil
}

// Attachment is a staged table whose parts are linked into a lasting one.
type Attachment struct {
	From, To warehouse.Table
	// Where picks the attached rows out of To, and Identity lists columns that tell them apart.
	// The two tables must then agree in count and checksum.
	Where, Identity string
}
