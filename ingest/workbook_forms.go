package ingest

import (
	"archive/zip"
	"bytes"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/ingest/internal/badbytes"
	"github.com/decant-etl/decant/ingest/internal/htmltable"
	"github.com/decant-etl/decant/ingest/internal/markup"
	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/ingest/internal/xls"
	"github.com/decant-etl/decant/ingest/internal/xlsx"
	"github.com/decant-etl/decant/ingest/internal/xmlss"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

// readWorkbook is reached only by a file that has a workbook's name and not its first bytes.
func readWorkbook(*source) error {
	return message.Error("file.not_a_workbook")
}

func (s *source) readXLSX(archive *zip.Reader) error {
	for _, part := range archive.File {
		if err := s.unpack(part.UncompressedSize64); err != nil {
			return err
		}
	}
	if s.file != nil {
		s.file.passes = 2
	}
	book, err := xlsx.Open(archive)
	if err != nil {
		return err
	}
	defer book.Close()
	return s.readSheets("xlsx", book.Sheets)
}

func (s *source) readBinaryWorkbook() error {
	return s.atRandom(func(from io.ReaderAt, size int64) error {
		book, err := xls.Open(from, size)
		if err != nil {
			return err
		}
		defer book.Close()
		return s.readSheets("xls", book.Sheets)
	})
}

var webArchive = regexp.MustCompile(`(?im)\A(?:[\w-]+:.*\n(?:[ \t].*\n)*)*MIME-Version:`)

// readXLS reads the kinds of text that are sent under a workbook's name, since Excel opens them.
func readXLS(s *source) error {
	switch head := s.textHead(); {
	case xmlss.Starts(head):
		return s.readXMLSpreadsheet()
	case bytes.HasPrefix(trim(head), []byte("<")) || webArchive.Match(head):
		return readHTML(s)
	}
	if s.survey != nil {
		s.survey.format = "csv"
	}
	return readDelimited(s)
}

func readHTML(s *source) error {
	if webArchive.Match(s.textHead()) {
		return message.Error("html.web_archive")
	}
	if head := s.textHead(); bytes.HasPrefix(head, []byte("<\x00")) { // UTF-16 that nothing has declared
		return checkText(head, s.encoding, 1)
	}
	s.followDeclaration(htmltable.Charset(s.head()))
	s.followXMLDeclaration()
	return s.readRecorded("html", func(text io.Reader, to *sheet.Recorder) error {
		return htmltable.Read(text, to, func(cells [][]byte) bool {
			names := namesIn(cells)
			for i, name := range names {
				names[i] = strings.ReplaceAll(name, ",", "")
			}
			return looksLikeData(names)
		})
	})
}

func (s *source) readXMLSpreadsheet() error {
	s.followXMLDeclaration()
	return s.readRecorded("xml", func(text io.Reader, to *sheet.Recorder) error {
		return xmlss.Read(markup.New(badbytes.Escape(text)), to)
	})
}

// readRecorded reads a text to its end, and then the sheets that were in it.
func (s *source) readRecorded(format string, read func(io.Reader, *sheet.Recorder) error) error {
	var book sheet.Recorder
	defer book.Close()
	if err := read(s.text(), &book); err != nil {
		return err
	}
	return s.readSheets(format, book.Sheets())
}

// looksLikeData tells whether a row has dates or numbers, other than a run of years or days that head columns.
func looksLikeData(cells []string) bool {
	var numbers []float64
	for _, cell := range cells {
		if cell == "" {
			continue
		}
		if number, err := strconv.ParseFloat(cell, 64); err == nil && cell[len(cell)-1]-'0' <= 9 {
			numbers = append(numbers, number)
		} else if coltype.LooksLikeDate([]byte(cell)) {
			return true
		}
	}
	for i, number := range numbers {
		if number != numbers[0]+float64(i) {
			return true
		}
	}
	return len(numbers) == 1
}
