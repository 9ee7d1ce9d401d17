package pde

import (
	"strings"
	"testing"
)

func TestSpeciesWithNoTimeDerivativeAreFound(t *testing.T) {
	const line, walls = "; x in [0, 1]", "; u(0) = 0; u(1) = 1"
	const evolution = line + "; t in [0, 1]; periodic x; u(x,0) = 1"
	for text, want := range map[string]string{
		"0 = u_xx + 1" + line + walls:                                  "0:u",
		"u_xx = -1" + line + walls:                                     "0:u",
		"lap(u) = -1" + line + walls:                                   "0:u",
		"dx(J) = 1; J = -D*u_x; D(x) = 1 + x" + line + walls:           "0:u",
		"lap(T) = 1; L = 1; T(L) = 37; T_x(0) = 0" + line:              "0:T",
		"T_xx = 1; L = 1; T_x(L) = 37; T(0) = 0" + line:                "0:T",
		"u_xx = u - sin(2*pi*x); periodic x" + line:                    "0:u",
		"u_t = u_xx - dx(u*c_x); c_xx = c - u" + evolution:             "u 0:c",
		"u_t = u_xx - v; v^3 + v = u" + evolution:                      "u 0:v",
		"u_t = u_xx - a; 0 = b + a_xx - a; 0 = b_xx - b" + evolution:   "u 0:b 0:a",
		"u_t = D_x*u_xx + D_y; D_x = 1; D_y = 2" + evolution:           "u",
		"u_t = dx(D*u_x); D(x) = 2" + evolution:                        "u",
		"u_t = lap(u); lap(f) = 2*dx(dx(f))" + evolution:               "u",
		"u_t = lap(f(u)); f(a) = a^2; a = 2; b = f(a) + 1" + evolution: "u",
	} {
		p, err := Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		var got []string
		for _, s := range p.Species {
			got = append(got, map[bool]string{true: "0:"}[s.Algebraic]+s.Name)
		}
		if strings.Join(got, " ") != want || MustParse(p.String()).String() != p.String() {
			t.Errorf("%s: the species are %v, want %s", text, got, want)
		}
	}
}
