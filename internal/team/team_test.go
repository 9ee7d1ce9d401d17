package team

import (
	"sync/atomic"
	"testing"
	"time"
)

func TestEachTurnIsTakenOnceByOneWorkerAtATime(t *testing.T) {
	for workers := range 5 {
		team := Of(workers)
		busy := make([]atomic.Bool, team.Size())
		for count := range 200 {
			if count%50 == 0 {
				time.Sleep(2 * linger)
			}
			calls := make([]int, count)
			team.Do(count, func(worker, i int) {
				if busy[worker].Swap(true) {
					t.Errorf("worker %d has two calls at once", worker)
				}
				calls[i]++
				busy[worker].Store(false)
			})
			for i, n := range calls {
				if n != 1 {
					t.Fatalf("%d workers took turn %d of %d %d times", workers, i, count, n)
				}
			}
		}
	}
}
