package pde

import (
	"fmt"
	"testing"
)

func TestDefinitions(t *testing.T) {
	p := MustParse("u_t = -f(u) - g(u); k = 2; f(u) = k*u; g(s) = s; F = u + k; x in [0, 1]; t in [0, 1]; u(x,0) = 1")
	for want, p := range map[string]*Problem{
		"[{k [] 2 true} {f [u] 2*u true} {g [s]  true} {F [] u + 2 false}]": p,
		"[{k [] k true} {f [u] k*u true} {g [s]  true} {F [] u + k false}]": Must(p.Symbolic("k")),
	} {
		if got := fmt.Sprint(p.Definitions()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
