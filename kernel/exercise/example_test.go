package exercise_test

import (
	"math"

	"github.com/rdlab-go/rdlab/kernel/exercise"
)

func ExampleCheck() {
	for _, peaks := range []int{3, 5} {
		exercise.Check(peaks == 5, "the pattern has %d peaks.", peaks)
	}
	// Output:
	// Not yet: the pattern has 3 peaks.
	// Correct: the pattern has 5 peaks.
}

func ExampleNear() {
	for _, answer := range []float64{-3.2, -3.1, -3.14, math.NaN()} {
		exercise.Near(answer, -math.Pi, 0.01)
	}
	exercise.Near(151, 151, 0)
	exercise.Near(1, math.Inf(1), 0.01)
	// Output:
	// Not yet: -3.2 is too low.
	// Not yet: -3.1 is too high.
	// Correct: -3.14 is within 1% of the computed -3.142.
	// Not yet: NaN cannot be compared with the computed value.
	// Correct: 151 is the computed value.
	// Not yet: 1 cannot be compared with the computed value.
}
