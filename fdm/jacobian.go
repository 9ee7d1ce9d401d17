package fdm

import "slices"

// A jacobian is the matrix ∂f/∂u of a one-dimensional system, with the LU
// factors of I - γJ. The species of a node are neighbours in it, and a periodic
// axis is folded in two, so that it is banded. Each row keeps only its own span.
type jacobian struct {
	tangent   *system
	place     []int // in a state, of each row
	reach     []int // of each species: how many nodes away it has an effect
	band      int   // no entry is further than this from the diagonal
	in, out   []float64
	dense     []float64 // the band, row by row
	rows      []span
	values, x []float64
}

// A span is the part of a row that is stored: its lower entries, the diagonal,
// then its upper entries.
type span struct{ at, lower, upper int32 }

// jacobian returns the Jacobian of s, which is made on first use.
func (s *system) jacobian() *jacobian {
	if s.linearised != nil {
		return s.linearised
	}
	a, species := s.axes[0], len(s.species)
	j := &jacobian{tangent: newSystem(s.equations.tangent())}
	for n := range a.nodes {
		node := n
		if a.Periodic {
			node = [2]int{n / 2, a.nodes - 1 - n/2}[n%2]
		}
		for i := range species {
			j.place = append(j.place, i*s.size+s.first+node)
		}
	}
	reach := s.order // of the one-sided stencils
	if a.Periodic {
		reach = 2 * a.ghost
	}
	if len(s.fluxes) > 0 {
		reach += s.order
	}
	for i := range species {
		j.reach = append(j.reach, reach)
		if !s.sides[0].needsGhosts[i] && len(s.sides[0].derived.exprs)+len(s.sides[1].derived.exprs) == 0 {
			j.reach[i] = 0
		}
	}
	j.band = min((reach+1)*species, len(j.place)) - 1
	j.in, j.out = j.tangent.newState(), j.tangent.newState()
	j.rows, j.x = make([]span, len(j.place)), make([]float64, len(j.place))
	j.dense = make([]float64, len(j.place)*(2*j.band+1))
	s.linearised = j
	return j
}

// form evaluates the Jacobian. Columns of nodes out of each other's reach share
// no row, so one evaluation of the tangent system gives a whole set of them.
func (j *jacobian) form(t float64, u []float64) {
	n, width, species := len(j.place), 2*j.band+1, len(j.reach)
	copy(j.in, u)
	change, response := j.in[len(u):], j.out[len(u):]
	for s, reach := range j.reach {
		period := (2*reach + 1) * species
		for first := s; first < min(period, n); first += species {
			clear(change)
			for column := first; column < n; column += period {
				change[j.place[column]] = 1
			}
			j.tangent.rate(j.out, t, j.in)
			for column := first; column < n; column += period {
				top := column - s - reach*species
				for row := max(top, 0); row < min(top+period, n); row++ {
					v := response[j.place[row]]
					if !finite(v) {
						v = 0 // as the slope of a root at zero is; Newton's method can do without
					}
					j.dense[row*width+j.band+column-row] = v
				}
			}
		}
	}
	size := 0
	for i := range j.rows {
		row := j.dense[i*width:][:width]
		lower, upper := min(j.band, i), min(j.band, n-1-i)
		for lower > 1 && row[j.band-lower] == 0 {
			lower--
		}
		for upper > 1 && row[j.band+upper] == 0 {
			upper--
		}
		for k := 1; k <= lower; k++ { // elimination fills in the spans of the rows above
			upper = max(upper, int(j.rows[i-k].upper)-k)
		}
		j.rows[i] = span{int32(size), int32(lower), int32(upper)}
		size += lower + 1 + upper
	}
	j.values = slices.Grow(j.values[:0], size)[:size]
}

// factor writes I - γJ as LU, with each row divided by its pivot, whose
// inverse takes its place. It does not pivot: a poor factorisation only shortens the step.
func (j *jacobian) factor(gamma float64) {
	width := 2*j.band + 1
	for i, s := range j.rows {
		lower := int(s.lower)
		row := j.values[s.at:][:lower+1+int(s.upper)]
		for k, v := range j.dense[i*width+j.band-lower:][:len(row)] {
			row[k] = -gamma * v
		}
		row[lower]++
		for k, above := range j.rows[i-lower : i] {
			if l := row[k]; l != 0 {
				pivot := j.values[above.at+above.lower+1:][:above.upper]
				rest := row[k+1:][:len(pivot)]
				for m, v := range pivot {
					rest[m] -= l * v
				}
			}
		}
		inverse := 1 / row[lower]
		for k := range row {
			row[k] *= inverse
		}
		row[lower] = inverse
	}
}

// solve replaces the state b by (I - γJ)⁻¹ b. Each row waits for the one before,
// so that value stays in a register and comes last.
func (j *jacobian) solve(b []float64) {
	n := len(j.rows)
	x, values, place := j.x[:n], j.values, j.place[:n]
	newest := b[place[0]] * values[0]
	x[0] = newest
	for i := 1; i < n; i++ {
		s := j.rows[i]
		diagonal := int(s.at + s.lower)
		row, sum := values[s.at:diagonal-1], b[place[i]]*values[diagonal]
		if known := x[i-1-len(row):][:len(row)]; len(row) == 2 { // one species at order 6
			sum -= row[0]*known[0] + row[1]*known[1]
		} else {
			for k, v := range known {
				sum -= row[k] * v
			}
		}
		newest = sum - values[diagonal-1]*newest
		x[i] = newest
	}
	b[place[n-1]] = newest
	for i := n - 2; i >= 0; i-- {
		s := j.rows[i]
		diagonal := int(s.at + s.lower)
		row, sum := values[diagonal+2:diagonal+1+int(s.upper)], x[i]
		if known := x[i+2:][:len(row)]; len(row) == 2 {
			sum -= row[1]*known[1] + row[0]*known[0]
		} else {
			for k := len(row) - 1; k >= 0; k-- {
				sum -= row[k] * known[k]
			}
		}
		newest = sum - values[diagonal+1]*newest
		x[i], b[place[i]] = newest, newest
	}
}
