package fdm

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

func scattered(p *pde.Problem, n int) pde.Points {
	rng, points := rand.New(rand.NewPCG(5, 6)), pde.Points{}
	for _, a := range p.Axes() {
		for range n {
			points[a.Name] = append(points[a.Name], a.Min+rng.Float64()*a.Length())
		}
	}
	return points
}

const ripple = `u_t = 0.1*lap(u) - u_y; x in [0, 2]; y in [0, 2*pi]; t in [0, 1]; periodic y; exact u = exp(-0.2*t)*sin(x + y - t)`

// Eval takes different routes for a grid, a few points and scattered points.
func TestEvalAnywhere(t *testing.T) {
	for _, text := range []string{nagumo, ripple} {
		p := pde.MustParse(text)
		s := solved(t, p, Options{Tol: 1e-8})
		for _, points := range []pde.Points{scattered(p, 3000), p.Grid(3), p.Grid(37)} {
			got, want := s.Eval(points)[0], pde.Exact(p).Eval(points)[0]
			for i := range got {
				if limit := 1e-7 * truth(points["t"][i] > 0); !(math.Abs(got[i]-want[i]) <= limit+1e-15) {
					t.Fatalf("%s, point %d of %d: got %v, want %v", text, i, len(got), got[i], want[i])
				}
			}
		}
	}
}

func TestHistoryStaysInItsMemory(t *testing.T) {
	m, _ := newModel(pde.MustParse("u_t = u_xx + cos(50*t); x in [0, 1]; t in [0, 20]; periodic x; u(x,0) = 1"), false)
	r, err := m.run(t.Context(), plan{cells: [2]int{100}, order: 2, tol: 1e-6, detail: 1e-6, memory: 100_000, times: []float64{7}})
	if err != nil {
		t.Fatal(err)
	}
	s := &Solution{problem: m.Problem, history: r.history}
	if s.bytes() > 105_000 || !r.coarse {
		t.Errorf("%d bytes for %d steps", s.bytes(), r.steps)
	}
	if got, want := pde.At(s, 0.5, 7), 1+math.Sin(350)/50; math.Abs(got-want) > 1e-4 {
		t.Errorf("at a listed time: got %v, want %v", got, want)
	}
}

func TestCacheEncoding(t *testing.T) {
	for _, p := range []*pde.Problem{pde.MustParse(ripple), pde.MustParse(nagumo).MustSet("mu=0.6:0.9")} {
		s := solved(t, p, Options{Tol: 1e-4})
		data, err := s.encode()
		if err != nil {
			t.Fatal(err)
		}
		back, err := decode(p, data)
		if points := scattered(p, 50); err != nil || !reflect.DeepEqual(back.Eval(points), s.Eval(points)) || back.String() != s.String() {
			t.Errorf("got %v, %v; want %v", back, err, s)
		}
	}
}

func TestAveragesKeepMoments(t *testing.T) {
	p := pde.MustParse("u_t = lap(u); x in [-1, 1]; y in [-1, 1]; t in [0, 1]; periodic x, y; u(x,y,0) = if((x - 0.13)^2 + y^2 < 0.2, 1, 0)")
	g := newGrid(p.Space, [2]int{32, 32}, 6, 3)
	field := g.average(g.sample(p.Species[0].Initial, -1), p.Species[0].Initial, mean{width: 6, face: -1, least: kinked})
	var area, second float64
	for j := range 32 {
		for _, v := range g.row(field, j) {
			area, second = area+v/256, second+v/256*math.Pow(g.axes[1].at(float64(j)), 2)
		}
	}
	if math.Abs(area-0.2*math.Pi) > 1e-7 || math.Abs(second-0.01*math.Pi) > 1e-7 {
		t.Errorf("area %v and second moment %v; want 0.2π and 0.01π", area, second)
	}
}

func TestEnclosuresHoldEveryValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, formula := range []string{
		"sin(7*x)*cos(3*t) - x^3", "exp(-(x - t)^2)/(2 + tanh(x))", "if(x < t, abs(x)^1.5, floor(3*t)) + sign(x)",
		"min(x, t^2) - max(atan(x), erf(t))", "sqrt(1 + x*x)*log(3 + t) + (x + 3)^-2", "(x >= 0.5) + (x == t) + sech(4*x)",
	} {
		e := pde.MustParse("u_t = " + formula + "; x in [-2, 2]; t in [-2, 2]; u(x,-2) = 0").Species[0].Rate
		c := newEnclosure(e)
		for range 300 {
			x, time, width := 3*rng.Float64()-2, 3*rng.Float64()-2, math.Pow(rng.Float64(), 3)
			bounds := c.over(box{{lo: x, hi: x + width}, {}, {lo: time, hi: time + width}})
			v, _ := pin(pin(e, expr.X, x+width*rng.Float64()), expr.T, time+width*rng.Float64()).Number()
			if !(v >= bounds.lo-1e-12 && v <= bounds.hi+1e-12) {
				t.Fatalf("%s: %v is outside %v", formula, v, bounds)
			}
		}
	}
}
