package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var (
	optionalPart = regexp.MustCompile(`\[([^][]*)\]`)
	choiceOfWord = regexp.MustCompile(`[\w-]+(\|[\w-]+)+`)
	placeholder  = regexp.MustCompile(`^[A-Z]+$`)
	// subcommandTable is headed by a command, and has the rest of a line in the first cell of each row.
	subcommandTable = regexp.MustCompile("(?m)^\\| `(decant \\w+ )…` .*\n\\|-.*\n((?:\\|.*\n)+)")
)

// spellOut gives each line that a synopsis stands for.
func spellOut(synopsis string) (lines []string) {
	var choices []string
	at := optionalPart.FindStringSubmatchIndex(synopsis)
	if at != nil {
		choices = append(strings.Split(synopsis[at[2]:at[3]], "|"), "")
	} else if at = choiceOfWord.FindStringIndex(synopsis); at != nil {
		choices = strings.Split(synopsis[at[0]:at[1]], "|")
	} else {
		return []string{synopsis}
	}
	for _, choice := range choices {
		lines = append(lines, spellOut(synopsis[:at[0]]+choice+synopsis[at[1]:])...)
	}
	return lines
}

// synopses are the command lines in a page's sentences and tables.
func synopses(page string) (found []string) {
	page = subcommandTable.ReplaceAllStringFunc(prose(page), func(table string) string {
		parts := subcommandTable.FindStringSubmatch(table)
		return strings.NewReplacer("| `", "| `"+parts[1], "`, `", "`, `"+parts[1]).Replace(parts[2])
	})
	for _, span := range codeSpan.FindAllStringSubmatch(page, -1) {
		found = append(found, strings.NewReplacer(`\|`, "|", "…", "", " COMMAND", " help").Replace(span[1]))
	}
	return found
}

// parse does what cobra does before it runs a command. A line that is not whole may lack arguments and flags.
func parse(args []string, whole bool) error {
	cmd, rest, err := commandTree().Find(args)
	if err != nil {
		return err
	}
	flags := cmd.Flags()
	flags.AddFlagSet(cmd.InheritedFlags())
	err = flags.ParseAll(rest, func(flag *pflag.Flag, value string) error {
		flag.Changed = true
		if placeholder.MatchString(value) {
			return nil
		}
		return flag.Value.Set(value)
	})
	if _, bare := errors.AsType[*pflag.ValueRequiredError](err); err != nil && (whole || !bare) {
		return err
	} else if !whole && (!cmd.HasSubCommands() || flags.NArg() == 0) {
		return nil
	}
	return cmp.Or(cmd.ValidateArgs(flags.Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

// parseSynopsis allows a sentence to name a command and no more, or to leave out `decant` and the arguments.
func parseSynopsis(t *testing.T, line string) error {
	first, rest, _ := strings.Cut(line, " ")
	whole := launcher.MatchString(first)
	if !whole {
		if rest == "" || !slices.ContainsFunc(commandTree().Commands(), func(cmd *cobra.Command) bool { return cmd.Name() == first }) {
			return nil
		}
		line = "decant " + line
	}
	calls := decantCalls(t, line, "/home")
	if len(calls) != 1 {
		return fmt.Errorf("it calls Decant %d times", len(calls))
	}
	_, operands, _ := commandTree().Find(calls[0]) // parse reports the error
	return parse(calls[0], whole && len(operands) > 0)
}

func TestManualCommandLinesParse(t *testing.T) {
	t.Parallel()
	pages, calls := manualPages(t), 0
	for name, page := range pages {
		for _, args := range blockCalls(t, page, "/home") {
			calls++
			if err := parse(args, true); err != nil {
				t.Errorf("%s: %q: %v", name, args, err)
			}
		}
		for _, synopsis := range synopses(page) {
			for _, line := range spellOut(synopsis) {
				if err := parseSynopsis(t, line); err != nil {
					t.Errorf("%s: `%s`: %v", name, line, err)
				}
			}
		}
	}
	if calls == 0 {
		t.Error("no shell block calls Decant")
	}
	for _, cmd := range commandTree().Commands() {
		if cmd.Name() != "help" && !strings.Contains(pages["docs/commands.md"], "`"+cmd.Name()) {
			t.Errorf("docs/commands.md does not list %s", cmd.Name())
		}
	}
}
