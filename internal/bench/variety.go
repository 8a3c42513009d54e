package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/simplifiedchinese"
)

func init() { benchmarks["variety"] = benchVariety }

// variant is a million cards in another shape. It writes them into a site's inbox, from their clean file.
type variant struct {
	what   string
	target float64
	file   cards
	source string
	lay    func(clean []byte, inbox string) error
}

func asOneFile(content []byte, inbox string) error {
	return os.WriteFile(filepath.Join(inbox, "cards.csv"), content, 0o644)
}

func inGBK(clean []byte, inbox string) error {
	encoded, err := simplifiedchinese.GBK.NewEncoder().Bytes(clean)
	return errors.Join(err, asOneFile(encoded, inbox))
}

func asUnload(clean []byte, inbox string) error {
	_, rows, _ := bytes.Cut(clean, []byte("\n"))
	return inGBK([]byte(strings.NewReplacer(",", "|+|", "\n", "|+|\n").Replace(string(rows))), inbox)
}

func asJSONLines(_ []byte, inbox string) error {
	return convertCards(filepath.Join(inbox, "..", "clean"), filepath.Join(inbox, "cards.jsonl"), writeJSONLines)
}

func inHundreds(clean []byte, inbox string) (err error) {
	lines, number := slices.Collect(bytes.Lines(clean)), 0
	for hundred := range slices.Chunk(lines[1:], 100) {
		number++
		err = errors.Join(err, os.WriteFile(filepath.Join(inbox, fmt.Sprintf("cards-%05d.csv", number)), slices.Concat(lines[0], slices.Concat(hundred...)), 0o644))
	}
	return err
}

// benchVariety sets awkward input against one clean CSV file of as many rows.
func benchVariety(ctx context.Context, b *bench) error {
	clean := cards{rows: b.rows(1_000_000), from: newYear, days: 91}
	bad, chinese := clean, clean
	bad.halfBad, chinese.chinese = true, true
	variants := []variant{
		{"clean", 0, clean, "", asOneFile},
		{"half of the rows bad", 2, bad, "", asOneFile},
		{"GBK", 2, chinese, ", encoding: gbk", inGBK},
		{"a GBK unload with |+|", 1.3, chinese, `, encoding: gbk, separator: "|+|", terminator: true, header: false`, asUnload},
		{"JSON Lines", 2, clean, "", asJSONLines},
		{"files of 100 rows", 3, clean, "", inHundreds},
	}
	ratios := make([][]float64, len(variants))
	for range b.rounds {
		var base float64
		for i, v := range variants {
			seconds, err := b.loadVariant(ctx, v)
			if err != nil {
				return fmt.Errorf("%s: %w", v.what, err)
			} else if i == 0 {
				base = seconds
			}
			ratios[i] = append(ratios[i], seconds/base)
		}
	}
	for i, v := range variants[1:] {
		b.atMost(v.what+", against one clean file", ratios[1+i], "times", v.target)
	}
	return nil
}

func (b *bench) loadVariant(ctx context.Context, v variant) (seconds float64, err error) {
	files := paymentsProject()
	files["feeds/cards.yaml"] = strings.Replace(files["feeds/cards.yaml"], "*.csv", "cards*"+v.source, 1) + "max_rejects: 100%\n"
	s, err := b.newCardSite(ctx, files)
	if err != nil {
		return 0, err
	}
	defer s.close()
	path, inbox := filepath.Join(s.dir, "clean"), filepath.Join(s.dir, "inbox")
	want, err := v.file.write(path)
	content, failure := os.ReadFile(path)
	if err := errors.Join(err, failure, os.Mkdir(inbox, 0o755), v.lay(content, inbox)); err != nil {
		return 0, err
	}
	syscall.Sync()
	used, err := s.load(ctx, want.Counts, "run", "cards")
	return used.seconds, errors.Join(err, s.holdsCards(ctx, want.Loaded, want.cents))
}
