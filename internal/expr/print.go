package expr

import (
	"math"
	"strconv"
	"strings"
)

// How tightly the forms of a formula bind.
const (
	comparisonLevel = iota + 1
	sumLevel
	productLevel
	signLevel
	powerLevel
	atomLevel
)

var infixLevels = map[Op]int{
	Less: comparisonLevel, LessEqual: comparisonLevel, Equal: comparisonLevel,
	Add: sumLevel, Sub: sumLevel, Mul: productLevel, Div: productLevel, Pow: powerLevel,
}

// printed is the text of a formula, with how tightly it binds.
type printed struct {
	text  string
	level int
}

// at returns the text, in brackets if it binds less tightly than level.
func (p printed) at(level int) string {
	if p.level < level {
		return "(" + p.text + ")"
	}
	return p.text
}

// String returns e as problem text, or "" for the zero Expr.
func (e Expr) String() string {
	if !e.Given() {
		return ""
	}
	return Fold(printOperation, e)[0].text
}

func printOperation(e Expr, args []printed) printed {
	op, name := e.Op(), e.Op().String()
	switch level := infixLevels[op]; {
	case op == Constant:
		v, _ := e.Number()
		if math.Signbit(v) {
			return printed{strconv.FormatFloat(v, 'g', -1, 64), signLevel}
		}
		return printed{strconv.FormatFloat(v, 'g', -1, 64), atomLevel}
	case op == Variable:
		return printed{e.Symbol().String(), atomLevel}
	case op == Neg:
		return printed{name + args[0].at(signLevel), signLevel}
	case level == powerLevel:
		return printed{args[0].at(atomLevel) + name + args[1].at(signLevel), level}
	case level == productLevel:
		return printed{args[0].at(level) + name + args[1].at(level+1), level}
	case level > 0:
		return printed{args[0].at(sumLevel) + " " + name + " " + args[1].at(level+1), level}
	case op == Call:
		name = e.Callee().String()
	case op == Derivative:
		name += e.Symbol().Name
	}
	texts := make([]string, len(args))
	for i, a := range args {
		texts[i] = a.text
	}
	return printed{name + "(" + strings.Join(texts, ", ") + ")", atomLevel}
}
