package fdm

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/rdlab-go/rdlab/internal/numeric"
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
				if limit := 1e-7 * numeric.Indicator(points["t"][i] > 0); !(math.Abs(got[i]-want[i]) <= limit+1e-15) {
					t.Fatalf("%s, point %d of %d: got %v, want %v", text, i, len(got), got[i], want[i])
				}
			}
		}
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
