package stencil

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// ends returns those of axis k in the system's current state.
func (s *system) ends(k int) [2]float64 {
	a := s.equations.model.Problem.Space[k]
	ends := [2]float64{a.Min, a.Max}
	for side, end := range s.equations.model.Problem.Ends[k] {
		if end.Position.Given() {
			ends[side] = end.Position.Eval(1, func(v expr.Symbol) []float64 { return s.uniform[slices.Index(s.uniformSymbols, v):][:1] })[0]
		}
	}
	return ends
}

// where describes an element of a field in real lengths, after a preposition and for the
// end of a clause. It is "" if there is no space.
func (s *system) where(preposition string, at int) string {
	var parts []string
	for k, a := range s.equations.model.Stated.Space {
		ends := s.ends(k)
		parts = append(parts, fmt.Sprintf("%s = %.4g", a.Name, ends[0]+(ends[1]-ends[0])*((s.grid.Position(at, k)-a.Min)/a.Length())))
	}
	if parts == nil {
		return ""
	}
	return preposition + strings.Join(parts, ", ")
}

// checkLengths refuses a state in which an axis has shrunk to a share of its initial length.
func (s *simulation) checkLengths(share float64) error {
	if !s.problem.Moving() {
		return nil
	}
	s.system.Constrain(s.integration.T, s.integration.U)
	for k, a := range s.problem.Space {
		if ends := s.system.ends(k); ends[1]-ends[0] <= share*a.Length() {
			return s.breakdown("the range of %s shrinks to nothing at t = %.5g; end t before then", a.Name, s.now())
		}
	}
	return nil
}
