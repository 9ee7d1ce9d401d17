package pde

import (
	"slices"
)

type termKind uint8

const (
	numberTerm termKind = iota
	nameTerm
	callTerm
	operatorTerm // with one argument or two
)

// A term is a formula as written, before names are looked up.
type term struct {
	position
	kind  termKind
	text  string // the name or operator
	value float64
	args  []*term
}

func numeral(v float64) *term { return &term{value: v} }

// walk visits t and every term inside it.
func (t *term) walk(visit func(*term)) {
	visit(t)
	for _, a := range t.args {
		a.walk(visit)
	}
}

type statementKind uint8

const (
	equality statementKind = iota // terms[0] = terms[1]: an equation, condition or definition
	interval                      // name in [terms[0], terms[1]]
	periodic                      // periodic name
	exact                         // exact name = terms[0]
	setting                       // name terms[0]
	table                         // data name = rows
)

// A statement is immutable, so problems derived from one another share them.
type statement struct {
	position
	kind  statementKind
	name  string
	terms []*term
	rows  [][]float64
}

var settings = []string{"cells", "tol", "seed"}

// How tightly operators bind.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	compareLevel
	sumLevel
	productLevel
	signLevel
	powerLevel
	atomLevel
)

var binaryLevels = map[string]int{
	"or": orLevel, "and": andLevel,
	"<": compareLevel, "<=": compareLevel, ">": compareLevel, ">=": compareLevel, "==": compareLevel, "!=": compareLevel,
	"+": sumLevel, "-": sumLevel, "*": productLevel, "/": productLevel, "^": powerLevel,
}

// A parser reads statements from tokens, by precedence climbing.
type parser struct {
	tokens       []token
	next         int
	depth, terms int
}

func parseStatements(text string) []statement {
	if len(text) > MaxTextBytes {
		position{}.failf("the text has more than %d bytes, which is the limit", MaxTextBytes)
	}
	p := parser{tokens: scan(text)}
	var statements []statement
	for p.next < len(p.tokens) {
		if p.peek(0).kind == endToken {
			p.next++
			continue
		}
		statements = append(statements, p.statement()...)
		if comma := p.peek(0); p.accept(",") {
			if p.peek(0).kind == numberToken && p.tokens[p.next-2].kind == numberToken {
				comma.failf("write numbers with a decimal point and no commas, as in 0.5")
			}
		} else if comma.kind != endToken {
			p.unexpected("the end of the statement")
		}
	}
	return statements
}

func (p *parser) peek(ahead int) token { return p.tokens[min(p.next+ahead, len(p.tokens)-1)] }

func (p *parser) take() token {
	p.next++
	return p.peek(-1)
}

func (t token) is(operator string) bool { return t.kind == operatorToken && t.text == operator }

func (p *parser) accept(operator string) bool {
	ok := p.peek(0).is(operator)
	if ok {
		p.next++
	}
	return ok
}

func (p *parser) expect(operator, wanted string) {
	if !p.accept(operator) {
		p.unexpected(wanted)
	}
}

func (p *parser) unexpected(wanted string) {
	t := p.peek(0)
	if t.kind == endToken {
		t.failf("the statement ends too soon; expected %s", wanted)
	}
	t.failf("unexpected %s; expected %s", t.text, wanted)
}

func (p *parser) statement() []statement {
	first, second := p.peek(0), p.peek(1)
	s := statement{position: first.position, name: first.text}
	switch {
	case first.kind != nameToken:
	case second.is(",") && p.peek(2).kind == nameToken && p.peek(3).is("in"): // x, y in [0, 1]
		p.next += 2
		other := p.statement()[0]
		s.kind, s.terms = interval, other.terms
		return []statement{s, other}
	case second.is("in"):
		p.next += 2
		return []statement{p.interval(s)}
	case first.text == "periodic" && second.kind != operatorToken:
		return p.periodic()
	case first.text == "exact" && second.kind == nameToken:
		p.next++
		return []statement{p.exact()}
	case first.text == "exact" && second.is("="):
		second.failf("name the species, as in exact u = ...")
	case first.text == "data" && second.kind == nameToken:
		p.next++
		return []statement{p.table()}
	case slices.Contains(settings, first.text) && (second.kind != operatorToken || second.is("-") && p.peek(2).kind == numberToken):
		p.next++
		s.kind, s.terms = setting, []*term{p.formula(orLevel)}
		return []statement{s}
	}
	return p.equalities()
}

// equalities reads a = b, or a = b = c as a = c and b = c.
func (p *parser) equalities() []statement {
	starts := []token{p.peek(0)}
	sides := []*term{p.formula(orLevel)}
	for p.accept("=") {
		starts = append(starts, p.peek(0))
		sides = append(sides, p.formula(orLevel))
	}
	if len(sides) == 1 {
		switch first := starts[0]; {
		case first.is("+"), first.is("-"):
			first.failf("this line has no =; to continue the line before, end that one with the %s", first.text)
		case sides[0].text == "==":
			sides[0].failf("state an equation with a single =")
		case sides[0].text == "and", binaryLevels[sides[0].text] == compareLevel:
			first.failf("a comparison is not a statement; write a range as x in [0, 1]")
		}
		p.unexpected("=, as in u_t = u_xx")
	}
	var statements []statement
	for i, left := range sides[:len(sides)-1] {
		statements = append(statements, statement{position: starts[i].position, terms: []*term{left, sides[len(sides)-1]}})
	}
	return statements
}

func (p *parser) interval(s statement) statement {
	wanted := "a range, as in " + s.name + " in [0, 1]"
	if !p.accept("(") {
		p.expect("[", wanted)
	}
	low := p.formula(orLevel)
	p.expect(",", wanted)
	s.kind, s.terms = interval, []*term{low, p.formula(orLevel)}
	if !p.accept(")") {
		p.expect("]", wanted)
	}
	return s
}

func (p *parser) periodic() []statement {
	var statements []statement
	for p.next++; ; p.next++ {
		if p.peek(0).kind != nameToken {
			p.unexpected("an axis, as in periodic x")
		}
		axis := p.take()
		statements = append(statements, statement{position: axis.position, kind: periodic, name: axis.text})
		more := p.peek(0).is(",") || p.peek(0).is("and")
		if !more || p.peek(1).text != "x" && p.peek(1).text != "y" || p.peek(2).is("in") {
			return statements
		}
	}
}

func (p *parser) exact() statement {
	left := p.atom()
	for _, a := range left.args {
		if a.kind != nameTerm {
			a.failf("an exact solution holds everywhere; write exact %s = ...", left.text)
		}
	}
	p.expect("=", "=, as in exact u = ...")
	return statement{position: left.position, kind: exact, name: left.text, terms: []*term{p.formula(orLevel)}}
}

func (p *parser) table() statement {
	const wanted = "points, as in data u = [0, 1.5], [1, 2.5]"
	name := p.take()
	s := statement{position: name.position, kind: table, name: name.text}
	for p.expect("=", wanted); ; p.next++ {
		var row []float64
		for p.expect("[", wanted); len(row) == 0 || p.accept(","); {
			sign := 1.0
			if p.accept("-") {
				sign = -1
			}
			if p.peek(0).kind != numberToken {
				p.unexpected(wanted)
			}
			row = append(row, sign*p.take().value)
		}
		p.expect("]", wanted)
		if s.rows = append(s.rows, row); !p.peek(0).is(",") || !p.peek(1).is("[") {
			return s
		}
	}
}

// formula reads operators that bind at least as tightly as level.
func (p *parser) formula(level int) *term {
	if p.depth++; p.depth > 4*MaxNesting {
		p.peek(0).failf("the formula nests more than %d deep; name the inner parts", MaxNesting)
	}
	defer func() { p.depth-- }()
	left := p.operand()
	var middle *term // b, just after a < b
	for {
		op := p.peek(0)
		if op.kind == nameToken || op.kind == numberToken || op.is("(") || op.is("[") || op.is("√") {
			p.missingProduct()
		}
		binds := binaryLevels[op.text]
		if binds < level {
			return left
		}
		p.next++
		if binds == powerLevel {
			left = operation(op, op.text, left, p.formula(signLevel))
			continue
		}
		right := p.formula(binds + 1)
		if binds == compareLevel && middle != nil { // a < b < c
			left = operation(op, "and", left, operation(op, op.text, middle, right))
			middle.walk(func(*term) { p.count() })
		} else {
			left = operation(op, op.text, left, right)
		}
		if middle = nil; binds == compareLevel {
			middle = right
		}
	}
}

func (p *parser) missingProduct() {
	before, t := p.peek(-1), p.peek(0)
	if _, ok := functions[before.text]; ok || before.text == "lap" {
		t.failf("%s needs brackets: write %s(%s)", before.text, before.text, t.text)
	}
	if p.next >= 3 && p.peek(-2).is("^") && t.is("(") {
		if _, ok := functions[p.peek(-3).text]; ok {
			t.failf("write the power after the bracket, as in %s(x)^%s", p.peek(-3).text, before.text)
		}
	}
	if before.line != t.line {
		t.failf("missing operator before %s; the line above continues here, because a bracket is open", t.text)
	}
	t.failf("missing * between %s and %s; write %s*%s, or put ; between statements", before.text, t.text, before.text, t.text)
}

func operation(at token, operator string, args ...*term) *term {
	return &term{position: at.position, kind: operatorTerm, text: operator, args: args}
}

func (p *parser) count() {
	if p.terms++; p.terms > MaxOperations {
		p.peek(0).failf("the formulas have more than %d operations, which is the limit", MaxOperations)
	}
}

func (p *parser) operand() *term {
	p.count()
	switch t := p.peek(0); {
	case p.accept("-"):
		return operation(t, "-", p.formula(signLevel))
	case p.accept("+"):
		return p.formula(signLevel)
	case p.accept("not"):
		return operation(t, "not", p.formula(notLevel))
	case p.accept("√"):
		return &term{position: t.position, kind: callTerm, text: "sqrt", args: []*term{p.formula(powerLevel)}}
	}
	return p.atom()
}

func (p *parser) atom() *term {
	t := p.peek(0)
	switch {
	case p.accept("("):
		inner := p.formula(orLevel)
		p.expect(")", ") to close the bracket")
		return inner
	case p.accept("["):
		inner := p.formula(orLevel)
		p.expect("]", "] to close the bracket; a range is written x in [0, 1]")
		return inner
	case t.kind == numberToken:
		return &term{position: p.take().position, value: t.value}
	case t.kind != nameToken:
		p.unexpected("a number, a name or (")
	}
	name := &term{position: p.take().position, kind: nameTerm, text: t.text}
	if !p.accept("(") {
		return name
	}
	name.kind = callTerm
	for !p.accept(")") {
		if len(name.args) > 0 {
			p.expect(",", "a comma or )")
		}
		name.args = append(name.args, p.formula(orLevel))
	}
	return name
}
