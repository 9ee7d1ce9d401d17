package figure

import (
	"math"
	"strconv"
	"strings"
)

var superscripts = strings.NewReplacer("-", "⁻", "0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

// Number writes v to at most the given significant digits: 0.25, −1200, 3.1×10⁻⁷.
func Number(v float64, digits int) string { return format(v, digits, !moderate(v)) }

// moderate reports whether v reads better without a power of ten.
func moderate(v float64) bool { return math.Abs(v) >= 1e-3 && math.Abs(v) < 1e5 }

func format(v float64, digits int, scientific bool) string {
	switch {
	case v == 0:
		return "0"
	case v < 0:
		return "−" + format(-v, digits, scientific)
	case math.IsInf(v, 1):
		return "∞"
	case math.IsNaN(v):
		return "NaN"
	case !scientific:
		return Decimal(v, digits)
	}
	mantissa, exponent := Scientific(v, digits)
	power := "10" + superscripts.Replace(strconv.Itoa(exponent))
	if mantissa == "1" {
		return power
	}
	return mantissa + "×" + power
}

// Decimal writes v to at most the given significant digits, without a power of ten.
func Decimal(v float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Scientific splits a finite v that is not 0 into at most the given significant digits and a power of ten.
func Scientific(v float64, digits int) (mantissa string, exponent int) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', digits-1, 64), "e")
	exponent, _ = strconv.Atoi(power)
	return strings.TrimSuffix(strings.TrimRight(mantissa, "0"), "."), exponent
}

// digitsToTell returns how many digits tell neighbouring values apart, and at least 4.
func digitsToTell(values []float64) int {
	digits := 4
	for i := 1; i < len(values); i++ {
		for digits < 15 && values[i] != values[i-1] && Number(values[i], digits-1) == Number(values[i-1], digits-1) {
			digits++
		}
	}
	return digits
}

// Finite reports whether v can be plotted. The limit leaves room for arithmetic on ranges.
func Finite(v float64) bool { return math.Abs(v) <= 1e300 }
