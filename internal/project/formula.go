package project

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/message"
)

// maxOperands bounds a formula with all that it refers to written out.
const maxOperands = 1000

// Formula is arithmetic over measures: a number, a measure, or one of + - * / on two formulas.
type Formula struct {
	Number      *big.Rat
	Measure     *Measure
	Operator    string
	Left, Right *Formula
}

// Operands lists the measures that the formula names itself.
func (f *Formula) Operands() []*Measure {
	switch {
	case f == nil:
		return nil
	case f.Measure != nil:
		return []*Measure{f.Measure}
	}
	return append(f.Left.Operands(), f.Right.Operands()...)
}

var (
	reference      = regexp.MustCompile("`[^`]*`|" + `\pL[\pL\pN_]*(?:\.\pL[\pL\pN_]*)?`)
	errNoFormula   = message.Error("kpi.formula_invalid")
	errMeasureLoop = message.Error("kpi.measure_cycle")
)

func (m *Measure) parseFormula(p *Project) (*Formula, error) {
	if m.Ratio != nil {
		if len(m.Ratio) != 2 {
			return nil, message.Error("kpi.ratio_incomplete")
		}
		return m.formulaOf(p, fmt.Sprintf("%q / %q", m.Ratio[0], m.Ratio[1]))
	}
	// As quoted text, no name can be taken for a keyword of Go, whose arithmetic is the usual one.
	return m.formulaOf(p, reference.ReplaceAllStringFunc(strings.Join(strings.Fields(m.Expression), " "),
		func(name string) string { return strconv.Quote(strings.Trim(name, "`")) }))
}

func (m *Measure) formulaOf(p *Project, text string) (*Formula, error) {
	var convert func(ast.Expr) (*Formula, error)
	operation := func(operator token.Token, x, y ast.Expr) (*Formula, error) {
		if !slices.Contains([]token.Token{token.ADD, token.SUB, token.MUL, token.QUO}, operator) {
			return nil, errNoFormula
		}
		left, leftErr := convert(x)
		right, rightErr := convert(y)
		return &Formula{Operator: operator.String(), Left: left, Right: right}, cmp.Or(leftErr, rightErr)
	}
	convert = func(e ast.Expr) (*Formula, error) {
		switch e := e.(type) {
		case *ast.ParenExpr:
			return convert(e.X)
		case *ast.BinaryExpr:
			return operation(e.Op, e.X, e.Y)
		case *ast.UnaryExpr:
			return operation(e.Op, &ast.BasicLit{Value: "0"}, e.X)
		case *ast.BasicLit:
			if plainNumber.MatchString(e.Value) {
				return &Formula{Number: decimal.RequireFromString(e.Value).Rat()}, nil
			}
			if name, err := strconv.Unquote(e.Value); err == nil {
				operand, err := m.operand(p, name)
				return &Formula{Measure: operand}, err
			}
		}
		return nil, errNoFormula
	}
	tree, err := parser.ParseExpr(text)
	if err != nil || strings.Contains(text, "//") {
		return nil, errNoFormula
	}
	return convert(tree)
}

// operand finds a measure of the same KPI, or one of another as KPI.MEASURE.
func (m *Measure) operand(p *Project, name string) (operand *Measure, err error) {
	other := m.KPI
	if kpiName, measureName, qualified := strings.Cut(name, "."); qualified {
		if other, err = p.KPI(kpiName); err != nil {
			return nil, err
		}
		name = measureName
	}
	for _, ours := range m.KPI.Dimensions {
		if theirs, err := other.Dimension(ours.Name); err != nil || theirs.Field.Type != ours.Field.Type || theirs.Field.Scale != ours.Field.Scale {
			return nil, message.Error("kpi.dimensions_differ", "kpi", other.Name, "dimension", ours.Name, "type", ours.Field.TypeText())
		}
	}
	if operand, err = other.Measure(name); err == nil && !operand.Numeric() {
		err = message.Error("kpi.not_a_number", "name", name)
	}
	return operand, err
}

// checkOperands follows the formula through every measure that it refers to.
func (m *Measure) checkOperands() error {
	budget := maxOperands
	var walk func(trail []*Measure) error
	walk = func(trail []*Measure) error {
		for _, operand := range trail[len(trail)-1].Formula.Operands() {
			switch budget--; {
			case slices.Contains(trail, operand):
				return errMeasureLoop
			case budget < 0:
				return message.Error("kpi.too_many_operands", "limit", maxOperands)
			case operand.KPI != m.KPI && !m.Where.Empty():
				return message.Error("kpi.where_across_kpis", "kpi", operand.KPI.Name)
			}
			if err := walk(append(trail, operand)); err != nil {
				return err
			}
		}
		return nil
	}
	if err := walk([]*Measure{m}); err != nil {
		return err
	}
	return m.checkHourlyBounds()
}

// eachFormula is a pass over the measures that are computed from others, which may be in any KPI.
func (p *Project) eachFormula(check func(*Measure) error) func() []*document {
	return func() []*document {
		for _, k := range p.KPIs {
			for i, m := range k.Measures {
				if m.Kind != Computed {
					continue
				}
				if err := check(m); err != nil {
					k.document.add(item("measures", i), err)
				}
			}
		}
		return nil
	}
}

func (p *Project) linkFormula(m *Measure) (err error) {
	m.Formula, err = m.parseFormula(p)
	return err
}
