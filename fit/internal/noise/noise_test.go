package noise

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// On a shuffled, uneven grid the filters must match the product of the kernels as a dense matrix.
func TestFiltersMatchTheDenseMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	times, places := []float64{0, 0.3, 1, 1.1, 4}, []float64{2, 5, 10}
	n := len(times) * len(places)
	at, v := [][]float64{make([]float64, n), make([]float64, n)}, make([]float64, n)
	for i, cell := range rng.Perm(n) {
		at[0][i], at[1][i], v[i] = times[cell%len(times)], places[cell/len(times)], rng.NormFloat64()
	}
	kernels := []kernel{{1.5, 0.8}, {4, 0.6}}
	dense := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range n {
			product := 1.0
			for axis, k := range kernels {
				if distance := math.Abs(at[axis][i] - at[axis][j]); distance > 0 {
					product *= k.at(distance)
				}
			}
			dense.SetSym(i, j, product)
		}
	}
	var cholesky mat.Cholesky
	var solved mat.VecDense
	vector := mat.NewVecDense(n, v)
	if !cholesky.Factorize(dense) || cholesky.SolveVecTo(&solved, vector) != nil {
		t.Fatal("the matrix is not positive definite")
	}
	r := newRegression([]Record{{Coordinates: at, Residuals: v, Influence: [][]float64{v}}})
	s := r.solve(kernels)
	got := []float64{s.squares, s.logDet, r.covariance(kernels).At(0, 0)}
	want := []float64{mat.Dot(vector, &solved), cholesky.LogDet(), s.squares / float64(n) * mat.Inner(vector, dense, vector)}
	if !floats.EqualApprox(got, want, 1e-10) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// An experiment has autoregressive noise on a grid, with some white noise added.
type experiment struct {
	times, places   int
	inTime, inSpace float64
	white           float64
}

func (e experiment) noise(rng *rand.Rand) []float64 {
	v := make([]float64, e.times*e.places)
	for n := range v {
		v[n] = rng.NormFloat64()
		if n%e.times > 0 {
			v[n] = e.inTime*v[n-1] + math.Sqrt(1-e.inTime*e.inTime)*v[n]
		}
	}
	for n := e.times; n < len(v); n++ {
		v[n] = e.inSpace*v[n-e.times] + math.Sqrt(1-e.inSpace*e.inSpace)*v[n]
	}
	for n := range v {
		v[n] += e.white * rng.NormFloat64()
	}
	return v
}

// coverage returns how often 95% intervals hold the coefficients of a linear
// model with a saturating and a transient term.
func (e experiment) coverage(runs int) float64 {
	n := e.times * e.places
	at, design := [][]float64{make([]float64, n), make([]float64, n)}, mat.NewDense(2, n, nil)
	for i := range n {
		t, x := float64(i%e.times+1)/float64(e.times), float64(i/e.times)/float64(e.places)
		at[0][i], at[1][i] = t, x
		design.SetCol(i, []float64{1 - math.Exp(-3*t), t * math.Exp(-5*t) * math.Cos(3*x)})
	}
	var inverse, influence mat.Dense
	inverse.Mul(design, design.T())
	if err := inverse.Inverse(&inverse); err != nil {
		panic(err)
	}
	influence.Mul(&inverse, design)
	rng, covered := rand.New(rand.NewPCG(2, 2)), 0.0
	for range runs {
		residuals := e.noise(rng)
		errors := []float64{floats.Dot(influence.RawRowView(0), residuals), floats.Dot(influence.RawRowView(1), residuals)}
		record := Record{Coordinates: at, Residuals: residuals}
		for j, off := range errors {
			floats.AddScaled(residuals, -off, design.RawRowView(j))
			record.Design, record.Influence = append(record.Design, design.RawRowView(j)), append(record.Influence, influence.RawRowView(j))
		}
		estimate := Correlated([]Record{record})
		for j, off := range errors {
			variance, freedom := floats.Dot(residuals, residuals)/float64(n-2)*inverse.At(j, j), float64(n-2)
			if estimate != nil {
				variance, freedom = estimate.Covariance.At(j, j), estimate.Freedom[j]
			}
			if math.Abs(off) <= (distuv.StudentsT{Sigma: math.Sqrt(variance), Nu: freedom}).Quantile(0.975) {
				covered++
			}
		}
	}
	return covered / float64(2*runs)
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	for name, e := range map[string]experiment{
		"independent":            {60, 1, 0, 0, 0},
		"independent, on a grid": {4, 30, 0, 0, 0},
		"a short series":         {60, 1, 0.6, 0, 0},
		"a slow drift":           {200, 1, 0.98, 0, 0},
		"a drift and white":      {200, 1, 0.95, 0, 1},
		"several sensors":        {60, 3, 0.95, 0, 0},
		"offsets of sensors":     {20, 6, 1, 0, 0.5},
		"profiles":               {4, 30, 0, 0.8, 0},
		"both ways":              {16, 8, 0.8, 0.7, 0},
	} {
		coverage := e.coverage(300)
		t.Logf("%s: %.1f%%", name, 100*coverage)
		if coverage < 0.90 || coverage > 0.98 {
			t.Errorf("%s: %.1f%% of intervals cover the truth", name, 100*coverage)
		}
	}
}
