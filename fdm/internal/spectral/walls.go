package spectral

import (
	"fmt"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// addAuxiliaries takes the second condition of each wall of a higher-order equation, which is
// that of an auxiliary species. A series meets it if that species' formula, less its
// lift, goes on past the wall as the condition demands. So it is tested as an equation is.
func (m *model) addAuxiliaries(reduced *pde.Problem) error {
	for _, w := range reduced.Species[len(m.species):] {
		s := species{name: w.Name, initial: expr.Num(0)}
		for k, a := range m.space {
			if !a.Periodic && w.Boundary[k][0].Kind == pde.Free && w.Boundary[k][1].Kind == pde.Free {
				return fmt.Errorf("between the walls of %s, a derivative above second order must be one of a single formula, such as lap(u)", a.Name)
			}
		}
		if err := m.readWalls(&s, w); err != nil {
			return err
		}
		s.rest = w.Formula.Expand().Sub(s.lift)
		m.auxiliaries = append(m.auxiliaries, s)
	}
	return nil
}
