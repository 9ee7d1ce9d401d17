package grid

import (
	"maps"

	"github.com/rdlab-go/rdlab/pde"
)

// A Frame relates a grid to a domain whose ends move. The grid covers the domain at the
// start, and is stretched evenly along each moving axis. The last fields of a stored
// state are the lower and the upper end of each such axis.
type Frame []pde.Axis

// FrameOf returns the frame of a problem, which is empty if its ends stay where they are.
func FrameOf(p *pde.Problem) (f Frame) {
	for k, a := range p.Space {
		if p.Ends[k] != [2]pde.End{} {
			f = append(f, a)
		}
	}
	return f
}

// Ends returns the ends of its n-th axis, from the values of all the fields at some points.
func (f Frame) Ends(n int, values [][]float64) (lower, upper []float64) {
	ends := values[len(values)-2*(len(f)-n):]
	return ends[0], ends[1]
}

// OnGrid returns where on the grid some real points are. values interpolates the fields.
func (f Frame) OnGrid(points pde.Points, values func(pde.Points) [][]float64) pde.Points {
	if len(f) == 0 {
		return points
	}
	fields, moved := values(points), maps.Clone(points)
	for n, a := range f {
		lower, upper := f.Ends(n, fields)
		moved[a.Name] = make([]float64, points.Len())
		for i, x := range points[a.Name] {
			moved[a.Name][i] = a.Min + a.Length()*(x-lower[i])/(upper[i]-lower[i])
		}
	}
	return moved
}

// RealValues is [History.Values] at points in real lengths.
func (h *History) RealValues(points pde.Points) [][]float64 {
	return h.Values(h.Frame.OnGrid(points, h.Values))
}
