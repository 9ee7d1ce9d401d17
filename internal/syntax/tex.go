package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// TeXName typesets a name: rho is \rho, and u_xx and k1 get subscripts.
func TeXName(name string) string {
	base, subscript, _ := strings.Cut(name, "_")
	if letters := strings.TrimRightFunc(base, unicode.IsDigit); letters != base {
		base, subscript = letters, strings.TrimSuffix(base[len(letters):]+","+subscript, ",")
	}
	if subscript == "" {
		return texWord(base)
	}
	if strings.Trim(subscript, "xyztr0123456789,") != "" {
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

// TeX returns t typeset.
func (t *Term) TeX() string { return t.tex(orLevel) }

// tex typesets t, in brackets if it binds less tightly than level.
func (t *Term) tex(level int) string {
	fraction := t.Op == Divide
	if t.level() < level && !(fraction && level < atomLevel) {
		return `\left(` + t.tex(orLevel) + `\right)`
	}
	operator := operators[t.Op].tex
	switch {
	case t.Kind == Number:
		return texNumber(t.Value, level)
	case t.Kind == Name:
		return TeXName(t.Text)
	case t.Kind == Call:
		return t.texCall(level)
	case len(t.Args) == 1:
		return operator + t.Args[0].texAfterOperator(productLevel)
	case fraction:
		return `\frac{` + t.Args[0].tex(orLevel) + `}{` + t.Args[1].tex(orLevel) + `}`
	case t.Op == Power:
		return `{` + t.Args[0].tex(atomLevel) + `}^{` + t.Args[1].tex(orLevel) + `}`
	}
	left, right := t.operandLevels()
	second := t.Args[1].tex(right)
	if t.level() >= sumLevel {
		second = t.Args[1].texAfterOperator(right)
	}
	if t.Op == Multiply && (strings.IndexAny(strings.TrimLeft(second, "{"), "0123456789") == 0 || strings.HasPrefix(second, `\frac`)) {
		operator = `\cdot`
	}
	return t.Args[0].tex(left) + " " + operator + " " + second
}

// texAfterOperator brackets a leading minus, so that a*-b does not read as a - b.
func (t *Term) texAfterOperator(level int) string {
	text := t.tex(level)
	if strings.HasPrefix(text, "-") {
		return `\left(` + text + `\right)`
	}
	return text
}

func texNumber(v float64, level int) string {
	const decimals = 6 // a fitted value has too many to read
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', decimals, 64), 64)
	text := formatNumber(v)
	if short := strconv.FormatFloat(v, 'e', -1, 64); len(short) < len(text) {
		text = short
	}
	mantissa, exponent, ok := strings.Cut(text, "e")
	if !ok {
		return text
	}
	power, _ := strconv.Atoi(exponent)
	text = `10^{` + strconv.Itoa(power) + `}`
	if mantissa != "1" {
		text = mantissa + ` \times ` + text
	}
	if level == atomLevel {
		return `\left(` + text + `\right)`
	}
	return text
}

var texDerivatives = map[string]string{"lap": `\nabla^2 `, "laplace": `\nabla^2 `, "laplacian": `\nabla^2 `, "grad": `\nabla `, "div": `\nabla \cdot `,
	"dr": `\partial_r `, "dx": `\partial_x `, "dy": `\partial_y `, "dz": `\partial_z `}

func (t *Term) texCall(level int) string {
	args := make([]string, len(t.Args))
	for i, a := range t.Args {
		args[i] = a.tex(orLevel)
	}
	list := strings.Join(args, ", ")
	switch {
	case t.Text == "sqrt":
		return `\sqrt{` + list + `}`
	case t.Text == "dot" && len(args) == 2:
		return `\left(` + t.Args[0].tex(productLevel) + ` \cdot ` + t.Args[1].tex(productLevel) + `\right)`
	case t.Text == "abs":
		return `\left|` + list + `\right|`
	case t.Text == "if" && len(args) == 3:
		return `\left\{\begin{array}{ll}` + args[1] + ` & \text{if}\ ` + args[0] + ` \\ ` + args[2] + ` & \text{otherwise}\end{array}\right.`
	case texDerivatives[t.Text] != "" && len(args) == 1:
		text := texDerivatives[t.Text] + t.Args[0].tex(atomLevel)
		if level == atomLevel {
			return `\left(` + text + `\right)`
		}
		return text
	case t.Text == "integral" && len(args) == 1:
		return `\int_\Omega\left(` + list + `\right)`
	case t.Text == "mean" && len(args) == 1:
		return `\left\langle ` + list + `\right\rangle`
	case t.Text == "convolve" && len(args) == 2:
		return `\left(` + t.Args[0].tex(powerLevel) + ` * ` + t.Args[1].tex(powerLevel) + `\right)`
	case isFunction(t.Text), t.Text == "noise":
		return `\operatorname{` + t.Text + `}\left(` + list + `\right)`
	}
	return TeXName(t.Text) + `(` + list + `)`
}
