package main

import (
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// launcher is what stands before Decant's arguments in a line of shell.
var launcher = regexp.MustCompile(`^(docker compose exec decant |docker compose run --rm |watch |bin/)?decant(ctl)?$`)

// decantCalls gives the arguments of each call of Decant in a script, with ~ for home.
func decantCalls(t *testing.T, script, home string) (calls [][]string) {
	t.Helper()
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), script)
	must(t, err)
	shell := &expand.Config{Env: expand.ListEnviron("HOME=" + home)}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			words, err := expand.Fields(shell, call.Args...)
			must(t, err)
			for i := range words {
				if launcher.MatchString(strings.Join(words[:i+1], " ")) {
					calls = append(calls, words[i+1:])
				}
			}
		}
		return true
	})
	return calls
}

// blockCalls are those of a text's shell blocks.
func blockCalls(t *testing.T, text, home string) (calls [][]string) {
	t.Helper()
	for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
		if block[1] == "sh" {
			calls = append(calls, decantCalls(t, block[2], home)...)
		}
	}
	return calls
}
