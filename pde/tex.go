package pde

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// TeX returns the problem typeset, as an aligned environment without dollar
// signs: equations, conditions, exact solutions, definitions, then the domain.
func (p *Problem) TeX() string {
	var equations, conditions, solutions, formulas, numbers, domain []string
	for _, s := range p.statements {
		switch name, _, _ := s.head(); s.kind {
		case interval:
			domain = append(domain, TeXName(s.name)+` \in [`+s.terms[0].tex(orLevel)+`,\ `+s.terms[1].tex(orLevel)+`]`)
			if slices.ContainsFunc(p.Space, func(a Axis) bool { return a.Name == s.name && a.Periodic }) {
				domain[len(domain)-1] += `\ \text{(periodic)}`
			}
		case exact:
			solutions = append(solutions, `\text{exact}\ `+TeXName(s.name)+` &= `+s.terms[0].tex(orLevel))
		case equality:
			line := s.terms[0].tex(orLevel) + ` &= ` + s.terms[1].tex(orLevel)
			var rate, species bool
			look := func(t *term) {
				base, suffix := splitSuffix(t.text)
				rate = rate || suffix == "t" && p.Index(base) >= 0
				species = species || t.kind == callTerm && (p.Index(base) >= 0 || p.Index(t.text) >= 0)
			}
			s.terms[0].walk(look)
			s.terms[1].walk(look)
			switch _, number := p.Param(name); {
			case rate:
				equations = append(equations, line)
			case species:
				conditions = append(conditions, line)
			case number:
				numbers = append(numbers, strings.Replace(line, "&=", "=", 1))
			default:
				formulas = append(formulas, line)
			}
		}
	}
	lines := slices.Concat(equations, conditions, solutions, formulas)
	for _, group := range [][]string{numbers, domain} {
		for row := range slices.Chunk(group, 5) {
			lines = append(lines, `&\quad `+strings.Join(row, `,\quad `))
		}
	}
	return "\\begin{aligned}\n" + strings.Join(lines, " \\\\\n") + "\n\\end{aligned}"
}

// TeXName typesets a name: rho is \rho, and u_xx and k1 get subscripts.
func TeXName(name string) string {
	base, subscript, _ := strings.Cut(name, "_")
	if letters := strings.TrimRightFunc(base, unicode.IsDigit); letters != base {
		base, subscript = letters, strings.TrimSuffix(base[len(letters):]+","+subscript, ",")
	}
	if subscript == "" {
		return texWord(base)
	}
	if strings.Trim(subscript, "xyt0123456789,") != "" {
		subscript = texWord(subscript)
	}
	return texWord(base) + "_{" + subscript + "}"
}

func texWord(word string) string {
	switch {
	case word == "eps", word == "epsilon":
		return `\varepsilon`
	case word != "omicron" && slices.Contains(greek, word), slices.Contains(strings.Fields("Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"), word):
		return `\` + word
	case len(word) == 1 && word != "_":
		return word
	}
	return `\text{` + strings.ReplaceAll(word, "_", `\_`) + `}`
}

var texOperators = map[string]string{
	"<=": `\le`, ">=": `\ge`, "==": "=", "!=": `\ne`, "and": `\ \text{and}\ `, "or": `\ \text{or}\ `, "not": `\text{not}\ `,
}

// tex typesets t, in brackets if it binds less tightly than level.
func (t *term) tex(level int) string {
	fraction := t.kind == operatorTerm && t.text == "/"
	if t.level() < level && !(fraction && level < atomLevel) {
		return `\left(` + t.tex(orLevel) + `\right)`
	}
	operator, ok := texOperators[t.text]
	if !ok {
		operator = t.text
	}
	switch {
	case t.kind == numberTerm:
		return texNumber(t.value, level)
	case t.kind == nameTerm:
		return TeXName(t.text)
	case t.kind == callTerm:
		return t.texCall(level)
	case len(t.args) == 1:
		return operator + t.args[0].texAfterOperator(productLevel)
	case fraction:
		return `\frac{` + t.args[0].tex(orLevel) + `}{` + t.args[1].tex(orLevel) + `}`
	case t.text == "^":
		return `{` + t.args[0].tex(atomLevel) + `}^{` + t.args[1].tex(orLevel) + `}`
	}
	left, right := t.operandLevels()
	second := t.args[1].tex(right)
	if t.level() >= sumLevel {
		second = t.args[1].texAfterOperator(right)
	}
	if t.text == "*" {
		if operator = `\,`; strings.IndexAny(strings.TrimLeft(second, "{"), "0123456789") == 0 || strings.HasPrefix(second, `\frac`) {
			operator = `\cdot`
		}
	}
	return t.args[0].tex(left) + " " + operator + " " + second
}

// texAfterOperator brackets a leading minus, so that a*-b does not read as a - b.
func (t *term) texAfterOperator(level int) string {
	text := t.tex(level)
	if strings.HasPrefix(text, "-") {
		return `\left(` + text + `\right)`
	}
	return text
}

func texNumber(v float64, level int) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 6, 64), 64) // a fitted value has too many digits to read
	text := formatNumber(v)
	if short := strconv.FormatFloat(v, 'e', -1, 64); len(short) < len(text) {
		text = short
	}
	mantissa, exponent, ok := strings.Cut(text, "e")
	if !ok {
		return text
	}
	power, _ := strconv.Atoi(exponent)
	if text = `10^{` + strconv.Itoa(power) + `}`; mantissa != "1" {
		text = mantissa + ` \times ` + text
	}
	if level == atomLevel {
		return `\left(` + text + `\right)`
	}
	return text
}

func (t *term) texCall(level int) string {
	args := make([]string, len(t.args))
	for i, a := range t.args {
		args[i] = a.tex(orLevel)
	}
	list := strings.Join(args, ", ")
	_, builtin := functions[t.text]
	switch {
	case t.text == "sqrt":
		return `\sqrt{` + list + `}`
	case t.text == "abs":
		return `\left|` + list + `\right|`
	case t.text == "if" && len(args) == 3:
		return `\left\{\begin{array}{ll}` + args[1] + ` & \text{if}\ ` + args[0] + ` \\ ` + args[2] + ` & \text{otherwise}\end{array}\right.`
	case (t.text == "lap" || t.text == "dx" || t.text == "dy") && len(args) == 1:
		text := map[string]string{"lap": `\nabla^2 `, "dx": `\partial_x `, "dy": `\partial_y `}[t.text] + t.args[0].tex(atomLevel)
		if level == atomLevel {
			return `\left(` + text + `\right)`
		}
		return text
	case builtin, t.text == "noise":
		return `\operatorname{` + t.text + `}\left(` + list + `\right)`
	}
	return TeXName(t.text) + `(` + list + `)`
}
