// Command decant loads feeds into a warehouse, explains every row, and serves KPIs.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/embedded"
	"github.com/decant-etl/decant/internal/store/stores"
)

// The exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// errReported fails a command whose output already says why.
var errReported = message.Error("command.reported")

// commands are the top-level commands. Each registers itself from its own file.
var commands []func(*cli) *cobra.Command

func register(command func(*cli) *cobra.Command) { commands = append(commands, command) }

func main() {
	embedded.Dispatch()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	err := readSecretFiles()
	a := &cli{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, addresses: stores.FromEnvironment(), parsed: err != nil}
	a.chinese = message.Spoken(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))) == language.Chinese
	if err != nil {
		os.Exit(a.exitStatus(ctx, err))
	}
	os.Exit(a.execute(ctx, os.Args[1:]))
}

// root is the whole tree of commands.
func (a *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "decant",
		Short:         "Load feeds into a warehouse, with every row explained",
		SilenceUsage:  true,
		SilenceErrors: true,
		// Whatever fails before this has run is a fault in the command line.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			a.parsed = err == nil
			return err
		},
	}
	root.PersistentFlags().StringVarP(&a.dir, "project", "C", ".", "the project's `folder`; other paths are relative to it")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "write one JSON array of objects")
	for _, command := range commands {
		root.AddCommand(command(a))
	}
	return root
}

func (a *cli) execute(ctx context.Context, args []string) int {
	defer a.close()
	root := a.root()
	if a.chinese {
		translateHelp(root)
	}
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	err := root.ExecuteContext(ctx)
	if errors.Is(err, errRequested) {
		err = nil
	}
	if a.json = a.json || slices.Contains(args, "--json"); a.json && (a.parsed || err != nil) || a.out != nil {
		err = errors.Join(err, a.output().Close())
	}
	return a.exitStatus(ctx, err)
}

// exitStatus reports an error, and says how the process ends.
func (a *cli) exitStatus(ctx context.Context, err error) int {
	if err == nil {
		return exitDone
	}
	if ctx.Err() != nil {
		defer a.listErrors(message.New("command.stopped"))
		a.say("command.stopped")
		return exitFailed
	}
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSuffix(line, "\n"); isVerbatim(line) {
			_, _ = fmt.Fprintln(a.stderr, export.Printable(line))
		} else if line != errReported.Error() {
			_, _ = fmt.Fprintln(a.stderr, "decant:", export.Printable(a.reword(line)))
		}
	}
	_, inFiles := errors.AsType[*project.Error](err)
	_, inUsage := errors.AsType[project.UsageError](err)
	if !a.parsed {
		a.say("command.see_help")
		if message.CodeOf(err) == message.Unknown {
			err = message.Error("command.usage", "cause", err)
		}
	}
	a.listErrors(err)
	if inFiles || inUsage || !a.parsed {
		return exitUsage
	}
	return exitFailed
}

// isVerbatim tells whether a line of an error is one to be copied, such as a statement.
func isVerbatim(line string) bool { return strings.HasPrefix(line, "  ") }

// group is a command that only holds others.
func group(use, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return project.Usage("command.subcommand_missing", "command", cmd.CommandPath())
	}}
	cmd.AddCommand(members...)
	return cmd
}
