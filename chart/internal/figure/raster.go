package figure

import (
	"math"
	"sort"
)

// A Raster is a field on evenly placed nodes that span a panel's X and Y axes,
// row by row from the bottom.
type Raster struct {
	Width, Height int
	Levels        []float32 // fractions of the Z axis from 0 to 1, or NaN
}

// The largest raster of a map.
const maxWidth, maxHeight = 480, 320

// SurfaceSize returns the largest raster of a surface, over a plane or over any other two axes.
func SurfaceSize(plane bool) (width, height int) {
	if plane {
		return 113, 113
	}
	return 241, 61
}

// span returns the coordinates, with the outer edges of cells added.
func (f *Field) span(coords []float64, a *Axis) []float64 {
	if !f.Cells {
		return coords
	}
	edge := func(end, next float64) float64 { return a.unscale(1.5*a.scale(end) - 0.5*a.scale(next)) }
	n := len(coords)
	return append([]float64{edge(coords[0], coords[1]), edge(coords[n-1], coords[n-2])}, coords...)
}

// A tap says how one node of a raster is read from a line of a field.
type tap struct {
	low, high int     // low < 0: outside the field
	weight    float64 // of high against low
	pool      bool    // take the most extreme of low..high
}

// taps plans the reading of at most limit nodes along an axis.
func (f *Field) taps(coords []float64, a *Axis, limit int) []tap {
	var positions []float64
	skipped, even := 0, !f.Cells
	for i, v := range coords {
		if a.Shows(v) {
			positions = append(positions, a.Fraction(v))
		} else {
			skipped++
		}
		even = even && math.Abs(a.Fraction(v)*float64(len(coords)-1)-float64(i)) < 1e-3
	}
	n := limit
	if even {
		n = min(limit, len(coords))
	}
	taps := make([]tap, n)
	half, last := 0.5/float64(n-1), len(positions)-1
	for i := range taps {
		at := float64(i) / float64(n-1)
		first, beyond := sort.SearchFloat64s(positions, at-half), sort.SearchFloat64s(positions, at+half)
		if last < 1 {
			taps[i].low = -1
			continue
		}
		if beyond-first > 1 {
			taps[i] = tap{low: skipped + first, high: skipped + beyond - 1, pool: true}
			continue
		}
		k := min(max(sort.SearchFloat64s(positions, at), 1), last)
		w, slack := (at-positions[k-1])/(positions[k]-positions[k-1]), 1e-3
		if f.Cells {
			slack += 0.5
		}
		switch {
		case w < -slack || w > 1+slack:
			taps[i].low = -1
		case w < slack:
			taps[i] = tap{low: skipped + k - 1, high: skipped + k - 1}
		case w > 1-slack:
			taps[i] = tap{low: skipped + k, high: skipped + k}
		default:
			taps[i] = tap{low: skipped + k - 1, high: skipped + k, weight: w}
		}
	}
	return taps
}

// read applies the tap to a line whose values lie stride apart. Pooling takes
// the value farthest from usual, so that a thin ridge is not averaged away.
func (t tap) read(line []float64, stride int, usual float64) float64 {
	if t.low < 0 {
		return math.NaN()
	}
	v := line[t.low*stride]
	if t.weight > 0 {
		return v + t.weight*(line[t.high*stride]-v)
	}
	for i := t.low + 1; t.pool && i <= t.high; i++ {
		if next := line[i*stride]; math.Abs(next-usual) > math.Abs(v-usual) || math.IsNaN(v) {
			v = next
		}
	}
	return v
}

func (p *Panel) rasterize(f *Field) *Raster {
	width, height := maxWidth, maxHeight
	if p.Surface {
		width, height = SurfaceSize(p.Aspect > 0)
	}
	across, up := f.taps(f.X, &p.X, width), f.taps(f.Y, &p.Y, height)
	usual := 0.0
	for _, v := range f.Values {
		if Finite(v) {
			usual += v / float64(len(f.Values))
		}
	}
	r := &Raster{Width: len(across), Height: len(up), Levels: make([]float32, 0, len(across)*len(up))}
	rows := make([]float64, 0, r.Width*len(f.Y))
	for j := range f.Y {
		for _, t := range across {
			rows = append(rows, t.read(f.Values[j*len(f.X):], 1, usual))
		}
	}
	low := p.Z.scale(p.Z.Min)
	perUnit := 1 / (p.Z.scale(p.Z.Max) - low)
	for _, t := range up {
		for i := range across {
			level := math.NaN()
			if v := t.read(rows[i:], r.Width, usual); Finite(v) {
				level = min(max((p.Z.scale(v)-low)*perUnit, 0), 1) // log 0 is the bottom of the scale
			}
			r.Levels = append(r.Levels, float32(level))
		}
	}
	return r
}
