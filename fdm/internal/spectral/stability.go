package spectral

import (
	"fmt"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/fft"
)

// mostCoupling bounds the explicit terms of highest order, relative to those that
// are integrated exactly. At 1 the shortest waves are unstable for any step much
// longer than their lifetime, and near it they are barely damped.
const mostCoupling = 0.9

// checkStability refuses explicit derivatives that the linear part does not dominate
// on short waves, since they would tie the step to the grid.
func (m *model) checkStability() error {
	// coupling[i][j] bounds the terms of highest order in species j, in the equation of
	// species i, relative to its linear part. Terms of lower order are always dominated.
	coupling := make([][]float64, len(m.species))
	for i, u := range m.species {
		top, damping := u.damping()
		if k := slices.IndexFunc(damping[:], func(d float64) bool { return d < 0 }); k >= 0 {
			return fmt.Errorf("%s diffuses backwards along %s", u.name, m.space[k].Name)
		}
		along := make([][]float64, len(m.species)) // by species and axis
		for j := range along {
			along[j] = make([]float64, len(m.space))
		}
		for _, v := range expr.Fields(u.rest) {
			order, size := orderOf(v), 1.0
			for k, n := range order {
				if n > 0 && (damping[k] == 0 || v.SpaceOrder() > top) {
					return fmt.Errorf("the equation of %s holds %v, but no constant diffusion along %s that outweighs it", u.name, v, m.space[k].Name)
				}
				size *= math.Pow(damping[k], -float64(n)/float64(max(top, 1)))
			}
			if top == 0 || v.SpaceOrder() < top {
				continue
			}
			c, constant := u.rest.Diff(v).Number()
			if !constant {
				c = math.Inf(1)
			}
			// By Young's inequality, a mixed derivative is at most a weighted mean of those along its axes.
			for k, n := range order {
				if n > 0 {
					along[m.index[v.Base()]][k] += math.Abs(c) * size * float64(n) / float64(top)
				}
			}
		}
		for _, sizes := range along {
			coupling[i] = append(coupling[i], slices.Max(sizes))
		}
	}
	if i := exceeds(coupling, mostCoupling); i >= 0 {
		return fmt.Errorf("the diffusion of %s varies, or is too strongly coupled across species or axes", m.species[i].name)
	}
	return nil
}

// damping returns the highest order in the linear part, and the rate at which its
// term along each axis damps a wave of wavenumber 1.
func (u species) damping() (top int, along [fft.MaxAxes]float64) {
	for _, t := range u.linear {
		top = max(top, t.order[0]+t.order[1]+t.order[2])
	}
	for _, t := range u.linear {
		if k := slices.Index(t.order[:], top); top > 0 && k >= 0 {
			along[k] = -t.coefficient * eigenvalue(1, top)
		}
	}
	return top, along
}

// exceeds returns -1 if the spectral radius of a, whose entries are not negative, is
// below limit: then limit - a is an M-matrix, and elimination meets only positive
// pivots. Otherwise it returns the row of the first that is not. It overwrites a.
func exceeds(a [][]float64, limit float64) int {
	for k := range a {
		pivot := limit - a[k][k]
		if !(pivot > 0) {
			return k
		}
		for i := k + 1; i < len(a); i++ {
			for j := k + 1; j < len(a); j++ {
				if a[i][k] > 0 && a[k][j] > 0 { // so that an infinite entry on no cycle does no harm
					a[i][j] += a[i][k] * a[k][j] / pivot
				}
			}
		}
	}
	return -1
}
