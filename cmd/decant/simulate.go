package main

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/examples"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).simulateCommand) }

func (a *cli) simulateCommand() *cobra.Command {
	var every, length time.Duration
	cmd := &cobra.Command{
		Use: "simulate", Short: "Play the oil-water example's devices, which send generated readings to `decant serve`", Args: cobra.NoArgs,
		RunE: a.withProject(func(ctx context.Context, _ []string) error {
			live, err := a.project.Feed("live")
			if err != nil || live.Source.Listen == "" || every < time.Second {
				return project.Usage("demo.simulator_needs_example")
			}
			ctx, cancel := context.WithTimeout(ctx, length)
			defer cancel()
			var packets atomic.Int64
			a.say("demo.sending", "address", live.Source.Listen, "duration", length)
			go func() {
				for tick := time.Tick(5 * time.Second); ; {
					select {
					case <-ctx.Done():
						return
					case <-tick:
					}
					a.say("demo.acknowledged", "packets", packets.Load())
					if packets.Load() == 0 {
						a.hint("serve", "hint.serve")
					}
				}
			}()
			examples.Simulate(ctx, live.Source.Listen, a.project.Zone, every, func() { packets.Add(1) })
			table := &export.Table{Columns: export.Columns("acknowledged")}
			table.Add(export.Int(packets.Load()))
			return a.show(table)
		}),
	}
	cmd.Flags().DurationVar(&every, "every", 5*time.Second, "how often each device sends")
	cmd.Flags().DurationVar(&length, "for", time.Hour, "how long to go on")
	return cmd
}
