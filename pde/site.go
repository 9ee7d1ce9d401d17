package pde

// A side is one end of an axis. It indexes [Species.Boundary].
type side = int

const (
	lower side = iota
	upper
)

// A site is where a condition holds: a side of the domain, or the start. The
// zero site is everywhere.
type site struct {
	axis Axis
	side side
}

var everywhere site

// start returns the site of the initial state.
func (p *Problem) start() site { return site{p.Time, lower} }

// value returns the site's place on its axis.
func (s site) value() float64 {
	if s.side == upper {
		return s.axis.Max
	}
	return s.axis.Min
}

func (s site) opposite() site { return site{s.axis, upper - s.side} }
