package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// machineZone finds the name of this machine's time zone, which time.Local keeps to itself. Etc is the folder /etc.
func machineZone(etc string) (*time.Location, error) {
	name, set := os.LookupEnv("TZ")
	setting := "TZ=" + name
	name = strings.TrimPrefix(name, ":")
	if !set {
		name = filepath.Join(etc, "localtime")
		if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return time.UTC, nil
		}
		setting = name
	}
	if filepath.IsAbs(name) {
		name = zoneOfFile(name, etc)
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil, project.Usage("project.zone_not_named", "setting", setting)
	}
	if name == "Etc/UTC" {
		return time.UTC, nil
	}
	return zone, nil
}

// zoneOfFile names a zone by the link that leads to its file, or for a copy by what /etc/timezone says. Failing both, it gives the path.
func zoneOfFile(path, etc string) string {
	link, _ := os.Readlink(path)
	end, _ := filepath.EvalSymlinks(path)
	for _, known := range []string{path, link, end} {
		if _, name, found := strings.Cut(known, "zoneinfo/"); found {
			return strings.TrimPrefix(name, "posix/")
		}
	}
	// That file is often left behind when the zone is changed, so it counts only if the two agree.
	text, _ := os.ReadFile(filepath.Join(etc, "timezone"))
	rules, _ := os.ReadFile(path)
	name := strings.TrimSpace(string(text))
	named, nameErr := time.LoadLocation(name)
	copied, copyErr := time.LoadLocationFromTZData(name, rules)
	if nameErr != nil || copyErr != nil || name == "" {
		return path
	}
	for month := range 12 {
		t := time.Now().AddDate(0, -month, 0)
		if t.In(named).Format(time.DateTime) != t.In(copied).Format(time.DateTime) {
			return path
		}
	}
	return name
}

// sayZone is for a project that has just been written.
func (a *cli) sayZone(zone, whose string) {
	a.say("project.zone_chosen", "zone", zone, "whose", whose, "file", project.File)
}
