// Package parallel shares loops over long slices among the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	// leastShare is the fewest values that repay the waking of a core.
	leastShare = 1 << 15
	// Stretch is the number of elements that a core takes at a time. It is short
	// enough that a late core holds nobody up.
	Stretch = 1 << 13
)

// Cores returns how many cores are worth waking for so many values.
func Cores(values int) int {
	if values < 2*leastShare {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), values/leastShare)
}

// For does the elements up to n on so many cores, which take stretches in turn.
func For(cores, n int, do func(core, lo, hi int)) {
	if cores == 1 {
		do(0, 0, n)
		return
	}
	var next atomic.Int64
	work := func(core int) {
		for hi := int(next.Add(Stretch)); hi-Stretch < n; hi = int(next.Add(Stretch)) {
			do(core, hi-Stretch, min(hi, n))
		}
	}
	var wg sync.WaitGroup
	for core := 1; core < cores; core++ {
		wg.Go(func() { work(core) })
	}
	work(0)
	wg.Wait()
}
