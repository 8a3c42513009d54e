package rejects

import "github.com/decant-etl/decant/internal/base/message"

// Problem is one thing that is wrong with a row.
type Problem struct {
	Column string `json:"column"`
	Rule   string `json:"rule"`
	// Code is unknown where only the text was stored.
	Code    message.Code `json:"code"`
	Message string       `json:"message"`
}

// wordings has the problems that one list has worded, since most rejects share a few.
type wordings map[[2]string]Problem

const mostWordings = 1024

// problem words a stored problem from its code and arguments, or else keeps its text.
func (w wordings) problem(column, rule, text, encoded string) Problem {
	key := [2]string{text, encoded}
	p, known := w[key]
	if !known {
		if len(w) >= mostWordings {
			clear(w)
		}
		m := message.Decode(encoded, text)
		p = Problem{Code: m.Code, Message: m.Error()}
		w[key] = p
	}
	p.Column, p.Rule = column, rule
	return p
}
