package model

import (
	"github.com/rdlab-go/rdlab/internal/expr"
)

// Junctions returns, for each axis, the positions at which a condition changes along a side
// from a value to a slope. The solution goes as a square root there. It is nil if there are none.
func (m *Model) Junctions() (positions [][]float64) {
	m.Any(func(l *Laws, i, k int) bool {
		for end, c := range l.Species[i].Boundary[k] {
			if !c.Held.Given() || !m.known.Any(c.Held, expr.OnSpace) {
				continue
			}
			if positions == nil {
				positions = make([][]float64, len(m.Problem.Space))
			}
			a := m.Problem.Space[k]
			positions[k] = append(positions[k], [2]float64{a.Min, a.Max}[end])
			for along := range positions {
				positions[along] = append(positions[along], m.breaksOf(along, c.Held)...)
			}
		}
		return false
	})
	return positions
}
