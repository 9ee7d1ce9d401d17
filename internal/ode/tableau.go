package ode

// A Tableau is an explicit Runge-Kutta method.
type Tableau struct {
	Name  string
	Order int
	// Row i of A gives the state of stage i+1, and its last row the result.
	A [][]float64
	C []float64 // the times of the stages
	// Error weighs the stages, and last the rate at the result, into an estimate
	// of one order less. It is nil for a method with fixed steps.
	Error []float64
	// StabilityBound is the extent of the stability region along the negative real axis.
	StabilityBound float64
}

// The explicit methods.
var (
	Euler = &Tableau{Name: "forward Euler", Order: 1, A: [][]float64{{1}}, C: []float64{0}, StabilityBound: 2}

	RK4 = &Tableau{
		Name: "RK4", Order: 4, StabilityBound: 2.785,
		A: [][]float64{{0.5}, {0, 0.5}, {0, 0, 1}, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}},
		C: []float64{0, 0.5, 0.5, 1},
	}

	DormandPrince = &Tableau{
		Name: "Dormand-Prince", Order: 5,
		StabilityBound: 3.1, // The region ends at 3.3; this much damps the fastest modes.
		A: [][]float64{
			{1.0 / 5},
			{3.0 / 40, 9.0 / 40},
			{44.0 / 45, -56.0 / 15, 32.0 / 9},
			{19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
			{9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
			{35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
		},
		C:     []float64{0, 1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1},
		Error: []float64{71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40},
	}
)

// Amplification returns what a step multiplies the solution of u' = λu by, for z = λ dt.
func (b *Tableau) Amplification(z complex128) complex128 {
	stages := []complex128{1}
	for _, row := range b.A {
		next := complex(1, 0)
		for j, w := range row {
			next += complex(w, 0) * z * stages[j]
		}
		stages = append(stages, next)
	}
	return stages[len(b.A)]
}
