//go:build xla

package train

import (
	"testing"

	"github.com/rdlab-go/rdlab/pinnlib/internal/device"
	"github.com/rdlab-go/rdlab/pinnlib/internal/device/devicetest"
)

func TestXLAAdjoint(t *testing.T) {
	compiled := devicetest.XLA(t)
	cases := layouts("tanh")
	for activation := range Activations {
		cases[string(activation)] = layouts(activation)["plain"]
	}
	for name, l := range cases {
		t.Run(name, func(t *testing.T) {
			host, _, theta := prepare(t, device.Host(), l, 32)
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
	compiled := devicetest.XLA(t)
	for _, s := range []Sampling{Uniform, LatinHypercube, Halton} {
		agree(t, string(s), redrawn(compiled, s, 5, 3, 101), redrawn(device.Host(), s, 5, 3, 101), 1e-15)
	}
}
