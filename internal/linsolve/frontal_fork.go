package linsolve

import (
	"sync"

	"github.com/rdlab-go/rdlab/internal/vector"
)

// Work is divided by its size alone, so results do not depend on the number of cores.
const (
	// forkDepth gives up to four subtrees, which even out unequal halves. Each
	// needs its own storage for updates.
	forkDepth = 2
	// A goroutine must have some 100 µs of work to repay waking a core: so many
	// entries of the factors in a solve, or multiplications in a product.
	forkEntries = 1 << 18
	forkProduct = 1 << 21
)

// A fork runs half of a front's work in a second goroutine. Its functions are
// made once, and their arguments passed in its fields, so that it never allocates.
type fork struct {
	done sync.WaitGroup

	runChild func()
	pass     func(*Sparse, *front)

	runProduct func()
	c, a, b    vector.Matrix
	m, n, k    int
}

func newFork(s *Sparse, child *front) *fork {
	w := new(fork)
	w.runChild = func() {
		w.pass(s, child)
		w.done.Done()
	}
	w.runProduct = func() {
		vector.SubProduct(w.c, w.a, w.b, w.m, w.n, w.k)
		w.done.Done()
	}
	return w
}

// descend applies a pass to the children of f: at once, or starting with the
// child first. Backward substitution starts with the one that is still in the cache.
func (s *Sparse) descend(f *front, pass func(*Sparse, *front), first int) {
	w := f.fork
	if w == nil {
		for k := range f.children {
			pass(s, f.children[k^first])
		}
		return
	}
	w.pass = pass
	w.done.Add(1)
	go w.runChild()
	pass(s, f.children[1])
	w.done.Wait()
}

// subProduct is [vector.SubProduct], in two halves if it is large.
func (f *front) subProduct(c, a, b vector.Matrix, m, n, k int) {
	w := f.fork
	if w == nil || m <= narrow || m*n*k < forkProduct {
		vector.SubProduct(c, a, b, m, n, k)
		return
	}
	mid := halfway(0, m)
	w.c, w.a, w.b, w.m, w.n, w.k = c, a, b, mid, n, k
	w.done.Add(1)
	go w.runProduct()
	vector.SubProduct(c.From(mid, 0), a.From(mid, 0), b, m-mid, n, k)
	w.done.Wait()
}
