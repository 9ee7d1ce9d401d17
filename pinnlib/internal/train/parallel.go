package train

import (
	"sync"
	"sync/atomic"
)

// parallel calls do(0) to do(n-1) on up to workers goroutines, the caller's
// among them. A panic, which is how GoMLX fails, reaches the caller.
func parallel(workers, n int, do func(i int)) {
	var next atomic.Int64
	var failure atomic.Pointer[any]
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.Store(&cause)
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var helpers sync.WaitGroup
	for range min(workers, n) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}
