package pde

import (
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/syntax"
)

// TeX returns the problem typeset, as an aligned environment without dollar
// signs: equations, conditions, exact solutions, definitions, then the domain.
func (p *Problem) TeX() string {
	const perRow = 5 // of numbers or ranges
	var equations, conditions, solutions, formulas, numbers, domain []string
	for _, s := range p.statements {
		switch name, _, _ := s.Head(); s.Kind {
		case syntax.Range:
			domain = append(domain, syntax.TeXName(s.Name)+` \in [`+s.Terms[0].TeX()+`,\ `+s.Terms[1].TeX()+`]`)
			if slices.ContainsFunc(p.Space, func(a Axis) bool { return a.Name == s.Name && a.Periodic }) {
				domain[len(domain)-1] += `\ \text{(periodic)}`
			}
		case syntax.Placed:
			conditions = append(conditions, s.Terms[0].TeX()+` &= `+s.Terms[1].TeX()+`\quad \text{on}\ `+s.Terms[2].TeX())
		case syntax.Table:
			if definesFunction(s) {
				formulas = append(formulas, syntax.TeXName(s.Name)+`(`+strings.Join(s.Params, ", ")+`) &\quad \text{tabulated}`)
			}
		case syntax.Where:
			domain = append(domain, `\text{where}\ `+s.Terms[0].TeX())
		case syntax.NoFlux:
			conditions = append(conditions, `&\quad \text{no flux}`)
		case syntax.Geometry:
			domain = append(domain, `\text{`+s.Word+`}\ `+syntax.TeXName(s.Name))
		case syntax.Exact:
			solutions = append(solutions, `\text{exact}\ `+syntax.TeXName(s.Name)+` &= `+s.Terms[0].TeX())
		case syntax.Guess:
			solutions = append(solutions, `\text{guess}\ `+s.Terms[0].TeX()+` &= `+s.Terms[1].TeX())
		case syntax.Equality:
			line := s.Terms[0].TeX() + ` &= ` + s.Terms[1].TeX()
			var rate, species bool
			look := func(t *syntax.Term) {
				base, suffix := p.split(t.Text)
				rate = rate || suffix == "t" && p.Index(base) >= 0
				species = species || t.Kind == syntax.Call && (p.Index(base) >= 0 || p.Index(t.Text) >= 0)
			}
			s.Terms[0].Walk(look)
			s.Terms[1].Walk(look)
			switch _, number := p.Param(name); {
			case rate, p.balances[s.Terms[0]]:
				equations = append(equations, line)
			case species, name == "" && s.Terms[0].Kind == syntax.Call:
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
		for row := range slices.Chunk(group, perRow) {
			lines = append(lines, `&\quad `+strings.Join(row, `,\quad `))
		}
	}
	return "\\begin{aligned}\n" + strings.Join(lines, " \\\\\n") + "\n\\end{aligned}"
}
