package main

import (
	"slices"
	"strconv"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// commandTree has the commands that cobra adds when it runs, too.
func commandTree() *cobra.Command {
	root := (&cli{}).root()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	return root
}

func commandSurface(*testing.T) (s surface) {
	s.addCommand(commandTree())
	return s
}

func (s *surface) addCommand(cmd *cobra.Command) {
	const manyArguments = 4
	path := cmd.CommandPath()
	for count := range manyArguments + 1 {
		if cmd.ValidateArgs(slices.Repeat([]string{"x"}, count)) == nil {
			s.promise(path, "takes", strconv.Itoa(count), "arguments")
		}
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		flag := path + " --" + f.Name
		s.promise(flag, f.Value.Type(), "by default", strconv.Quote(f.DefValue))
		if f.Shorthand != "" {
			s.promise(flag, "also -"+f.Shorthand)
		}
		if cmd.PersistentFlags().Lookup(f.Name) != nil {
			s.promise(flag, "also of its subcommands")
		}
		if f.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			s.demand(path, "--"+f.Name)
		}
	})
	for _, member := range cmd.Commands() {
		s.addCommand(member)
	}
}
