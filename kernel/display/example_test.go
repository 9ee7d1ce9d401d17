package display_test

import (
	"context"

	"github.com/rdlab-go/rdlab/kernel/display"
)

// A notebook shows the richest form; any other program prints the plain one.
func ExampleShow() {
	display.Show(map[string]any{"text/latex": `$c = 2\sqrt{D r}$`, "text/plain": "c = 2 sqrt(D r)"})
	// Output: c = 2 sqrt(D r)
}

// Work this quick shows nothing.
func ExampleStartProgress() {
	progress := display.StartProgress(context.Background(), "halving")
	defer progress.Done()
	loss := 1.0
	for step := range 50 {
		loss /= 2
		progress.Update(float64(step+1)/50, "")
		progress.Loss(step, loss)
	}
	// Output:
}
