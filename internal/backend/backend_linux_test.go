package backend

import (
	"runtime"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"golang.org/x/sys/unix"
)

// Were a call bound to the first core, all processes would queue for that one.
func TestCallsMayUseAnyCore(t *testing.T) {
	cores := func(thread int) int {
		var allowed unix.CPUSet
		if err := unix.SchedGetaffinity(thread, &allowed); err != nil {
			t.Error(err)
		}
		return allowed.Count()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread := unix.Gettid()
	all := cores(thread)
	if all < 2 {
		t.Skip("needs two cores")
	}
	program := Host().Compile(func(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.Sin(in[0])} })
	defer program.Close()
	in := Host().Tensor(dtypes.Float64, make([]float64, 1e6), 1e6)

	stop, fewest := make(chan struct{}), make(chan int)
	go func() {
		for n := all; ; n = min(n, cores(thread)) {
			select {
			case <-stop:
				fewest <- n
				return
			default:
			}
		}
	}()
	for range 20 {
		Free(program.Run(in)...)
	}
	close(stop)
	if n := <-fewest; n < all {
		t.Errorf("a call was bound to %d of %d cores", n, all)
	}
}
