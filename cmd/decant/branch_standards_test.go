package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestBranchesPullStandardsAndShipByThemselves(t *testing.T) {
	t.Parallel()
	s3 := newPlace(t, "s3")
	c := newCompany(t, fmt.Sprintf("branches: {NAMES, connection: drop, dictionaries: units, components: income}\nconnections: {drop: {url: %q}}", s3.url), "east", "west")
	c.Write(files{"dictionaries/units.yaml": `columns: [{name: code, type: string}, {name: up, type: string}, {name: rate, type: decimal, scale: 3}]
key: code
parent: up
rows: [["001", null, 1.005], ["=总行", "001", null]]`})
	c.does("run")
	s := c.servesWhenReady()
	east, west := c.opens("east", fmt.Sprintf("url: %q", s.url), ""), c.opens("west", fmt.Sprintf("url: %q", s3.url), "")
	east.Write(files{"dictionaries/units.yaml": "columns: [{name: code, type: string}]\nkey: code\nrows: [[own]]"})
	east.exits(exitFailed, "branch", "pull").says("is the branch's own")
	east.does("branch", "pull", "--replace").has("kind name", "component income", "dictionary units")
	east.does("run", "units")
	east.sees("SELECT * FROM units ORDER BY code", "code up rate", "001 null 1.005", "=总行 001 null")

	// A bundle of a revoked token is refused, and leaves the outbox once a new series has taken its place.
	c.does("token", "revoke", "1")
	east.exits(exitFailed, "branch", "ship", "--complete", "today").says("401")
	east.Write(files{"decant.yaml": branchSettings("east", c.does("token", "create", "--role", "sender", "--scope", "branch=east").rows("token")[0], fmt.Sprintf("url: %q", s.url))})
	east.exits(exitFailed, "branch", "ship").says("not sealed with a valid token")
	east.does("branch", "ship", "--anew").has("bundle sent", "1 true")

	// East's server ships unasked, and west's built-in job calls the day complete.
	east.takes("1", cardA+",2024-01-01,1")
	east.serves()
	c.does("branch", "publish").has("branch", "east", "west")
	west.does("branch", "pull").has("name", "income", "units")
	west.Write(files{"inbox/1.csv": takingsHeader + cardA + ",2024-01-01,2\n"})
	west.edits("feeds/takings.yaml", "key: card", "key: card\nretention: {dw: 100y}")
	west.does("jobs", "run", "nightly").says("is complete; 1 bundle(s) sent")
	eventually(t, "both bundles are applied", func() bool {
		c.does("branch", "receive")
		return strings.Join(c.does("branch", "list").rows("bundle"), "") == "21"
	})
	c.agrees()
	s3.holds("west", "standards")
}

func TestAJobPullsTheStandardsAndLoadsByThem(t *testing.T) {
	t.Parallel()
	const units = "columns: [{name: code, type: string}, {name: unit, type: string}]\nkey: code\nrows: "
	drop := newPlace(t, "sftp")
	connection := fmt.Sprintf("url: %q, %s", drop.url, drop.keys)
	c := newCompany(t, fmt.Sprintf("branches: {NAMES, connection: drop, dictionaries: units, components: income}\nconnections: {drop: {%s}}", connection), "east")
	c.Write(files{"dictionaries/units.yaml": units + "[]", "models/codes.sql": "SELECT code FROM units"})
	publishes := func(rows string) {
		c.Write(files{"dictionaries/units.yaml": units + rows})
		c.does("run")
		c.does("branch", "publish")
	}
	east := c.opens("east", connection, "")
	east.Write(files{"jobs/night.yaml": "steps: [{pull: true}, {load: all}]"})
	east.exits(exitFailed, "jobs", "run", "night").has("status", "failed", "succeeded").says("branch publish")

	publishes("[[kg, kilogram]]")
	east.does("jobs", "run", "night").says("1 dictionary(s) and 1 component(s) pulled")
	east.does("component", "list").says("income")
	east.does("component", "show", "income").says("largest")
	east.sees("SELECT unit FROM units", "unit", "kilogram")

	publishes("[[kg, kilo], [t, tonne]]")
	east.does("jobs", "run", "night")
	east.sees("SELECT unit FROM units ORDER BY code", "unit", "kilo", "tonne")

	// The night on which a version comes loads by it, also where an inner job has pulled it.
	east.Write(files{"jobs/night.yaml": "steps: [{name: first, job: fetch}, {load: all, after: first}]", "jobs/fetch.yaml": "steps: [{pull: true}]"})
	for _, version := range []string{"1", "2"} {
		c.Write(files{"standard/feeds/marks.yaml": "source: {files: marks/*.csv}\ncolumns: [{name: id, type: int}]\nderive: [{name: mark, type: int, sql: id * 10 + " + version + "}]"})
		c.does("standard", "publish")
		east.Write(files{"marks/" + version + ".csv": "id\n" + version + "\n"})
		east.does("jobs", "run", "night").says("has version " + version + " of the standard")
	}
	east.sees("SELECT mark FROM marks ORDER BY id", "mark", "11", "22")
}
