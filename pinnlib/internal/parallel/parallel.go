// Package parallel spreads independent tasks over cores.
package parallel

import (
	"sync"
	"sync/atomic"
)

// For calls do(0) to do(n-1) on up to workers goroutines, the caller's among
// them. A panic, which is how GoMLX fails, reaches the caller.
func For(workers, n int, do func(i int)) {
	var next atomic.Int64
	var failure atomic.Pointer[any]
	work := func() {
		defer func() {
			cause := recover()
			if cause != nil {
				failure.Store(&cause)
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var others sync.WaitGroup
	for range min(workers, n) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}
