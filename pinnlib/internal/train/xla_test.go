//go:build xla

package train

import (
	"testing"

	"github.com/rdlab-go/rdlab/internal/backend"
	"github.com/rdlab-go/rdlab/internal/backend/backendtest"
)

func TestXLAAdjoint(t *testing.T) {
	compiled := backendtest.XLA(t)
	cases := layouts("tanh")
	for activation := range Activations {
		cases[string(activation)] = layouts(activation)["plain"]
	}
	for name, l := range cases {
		t.Run(name, func(t *testing.T) {
			host, _, theta := prepare(t, backend.Host(), l, 32)
			xla, _, _ := prepare(t, compiled, l, 32)
			wantLoss, wantGradient := host.LossAndGradient(theta, 0)
			loss, gradient := xla.LossAndGradient(theta, 0)
			agree(t, "loss", loss, wantLoss, 1e-12)
			agree(t, "gradient", gradient, wantGradient, 1e-12)
			agree(t, "Jacobian", jacobianOf(xla, theta), jacobianOf(host, theta), 1e-12)
		})
	}
}

func TestXLADrawsTheSamePoints(t *testing.T) {
	compiled := backendtest.XLA(t)
	for _, s := range []Sampling{Uniform, LatinHypercube, Halton} {
		agree(t, string(s), redrawn(compiled, s, 5, 3, 101), redrawn(backend.Host(), s, 5, 3, 101), 1e-15)
	}
}
