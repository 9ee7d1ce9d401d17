package pde

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// parseBeside parses a problem in a folder of its own, beside one file.
func parseBeside(t *testing.T, text, name, content string) (*Problem, error) {
	t.Helper()
	folder := t.TempDir()
	for name, content := range map[string]string{"p.pde": text, name: content} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return ParseFile(filepath.Join(folder, "p.pde"))
}

const tabulatedStart = `u_t = -u; u(x,0) = f(x); data f(x) = "f #1.csv"  # a comment` + "\n" + unit

func TestTablesAreReadInEachDialect(t *testing.T) {
	for _, content := range []string{
		"0.25,1\n0.75,2\n", "\ufeffx,f\r\n0.75,2\r\n0.25,1\r\n\r\n", "f;x\n1;0,25\n2;0,75", "# by hand\n 0.25   1\n0.75 2",
		"site\tx (m)\tf [g]\na\t0.25\t1\nb\t0.75\t2", "\"place\",\"height\",\n0.25,1,\n0.75,2,\n0.75,2,",
	} {
		p, err := parseBeside(t, tabulatedStart, "f #1.csv", content)
		if err != nil {
			t.Errorf("%q: %v", content, err)
			continue
		}
		// The printed text holds the content, so it needs no file.
		got := p.sample(MustParse(p.String()).Species[0].Initial, Points{"x": {0, 0.5, 1}, "t": {0, 0, 0}})
		if got[0] != 1 || got[1] != 1.5 || got[2] != 2 {
			t.Errorf("%q gives %v, want 1, 1.5 and 2", content, got)
		}
	}
}

func TestFaultyFilesAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"x,f\n0,1\n1,\n": "line 3 of", "0,1\n1,NaN": "line 2 of", "0,one\n1,2": "line 1 of", "x,f\n": "no rows", "0,1,2\n": "3 columns",
		"": "empty", strings.Repeat("0,1\n", maxFileBytes/4+1): "the limit",
	} {
		_, err := parseBeside(t, tabulatedStart, "f #1.csv", content)
		requireInputError(t, err, want)
	}
	_, err := parseBeside(t, `u_t = m; data m(x,y) = "m.png"`+plate, "m.png", "0,1")
	requireInputError(t, err, "not a picture")
}

func TestAPictureIsUprightOverTheRectangle(t *testing.T) {
	picture := image.NewNRGBA(image.Rect(0, 0, 2, 2)) // The lower right pixel stays transparent.
	picture.Set(0, 0, color.Black)
	picture.Set(1, 0, color.Gray{Y: 51})
	picture.Set(0, 1, color.Gray{Y: 102})
	var content bytes.Buffer
	if err := png.Encode(&content, picture); err != nil {
		t.Fatal(err)
	}
	p := Must(parseBeside(t, `u_t = m(x,y); data m(x,y) = "m.png"`+plate, "m.png", content.String())).MustSet("x=0:2")
	for i, got := range p.sample(p.Species[0].Rate, Points{"x": {0, 1.5, 0.5, 2, 1}, "y": {1, 0.75, 0.25, 0, 0.5}, "t": make([]float64, 5)}) {
		closeTo(t, "brightness", got, []float64{0, 0.2, 0.4, 1, 0.4}[i], 1e-14)
	}
}

func TestLargeTablesHaveTheirSlopesAndBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	knots, values := [][]float64{Linspace(0.1, 0.9, 9), Linspace(0.2, 0.8, 7)}, make([]float64, 9*7)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	e := expr.NewTable("f", knots, values).Of(expr.Var(expr.X), expr.Var(expr.Y))
	f, slope := expr.Enclose(e, expr.X, expr.Y), expr.Enclose(e.Diff(expr.Y), expr.X, expr.Y)
	for range 200 {
		const step = 1e-7
		x, y, width := rng.Float64(), rng.Float64(), rng.Float64()/3
		closeTo(t, "slope", slope.At(x, y), (f.At(x, y+step)-f.At(x, y))/step, 1e-5)
		bound := f.Over(expr.Box{expr.Between(x, x+width), expr.Between(y, y+width)})
		if v := f.At(x+width*rng.Float64(), y+width*rng.Float64()); v < bound.Lo-1e-12 || v > bound.Hi+1e-12 {
			t.Errorf("%v lies outside its bound %v", v, bound)
		}
	}
}

func TestMassUsesTheGeometry(t *testing.T) {
	for text, want := range map[string]float64{
		"spherical r; exact u(r,t) = r":                    math.Pi * 16,
		"cylindrical r; z in [0, 3]; exact u(z,r,t) = r*z": 2 * math.Pi * 8 / 3 * 4.5,
	} {
		closeTo(t, text, Must(Mass(Exact(MustParse("u_t = 0; r in [0, 2]; t in [0, 1]; "+text)), "u", 1)), want, 1e-9)
	}
}

func FuzzTableFile(f *testing.F) {
	f.Add("x,f\n0,1\n1,2")
	f.Add("0;1,5\n\"1\";2")
	f.Fuzz(func(t *testing.T, content string) {
		p, err := parseBeside(t, tabulatedStart, "f #1.csv", content)
		if err != nil {
			requireInputError(t, err, "line ")
			return
		}
		requireRoundTrip(t, p)
	})
}
