package export

import (
	"encoding/xml"
	"io"
	"strings"
)

// TestCase is one test's result. It has passed if it has no failures.
type TestCase struct {
	Suite, Name string
	Seconds     float64
	Failures    []string
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes JUnit XML, with one suite for each run of cases that name the same.
func WriteJUnit(out io.Writer, cases []TestCase) error {
	var report junitReport
	var suite *junitSuite
	for _, c := range cases {
		if suite == nil || suite.Name != c.Suite {
			suite = &junitSuite{Name: c.Suite}
			report.Suites = append(report.Suites, suite)
		}
		element := junitCase{Class: c.Suite, Name: c.Name, Seconds: c.Seconds}
		if len(c.Failures) > 0 {
			element.Failure = &junitFailure{c.Failures[0], strings.Join(c.Failures, "\n")}
			suite.Failures, report.Failures = suite.Failures+1, report.Failures+1
		}
		suite.Cases, suite.Tests, report.Tests = append(suite.Cases, element), suite.Tests+1, report.Tests+1
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = io.WriteString(out, xml.Header+string(text)+"\n")
	}
	return err
}
