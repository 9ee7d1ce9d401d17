package display

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const maxCurvePoints = 256

// A curve is a loss history of bounded size: when it fills, every other point goes.
type curve struct {
	points []point
	gap    int // the least number of steps between kept points
	latest point
}

type point struct {
	step int
	loss float64
}

func (c *curve) add(step int, loss float64) {
	if !(loss > 0) || math.IsInf(loss, 1) {
		return // no place on a logarithmic axis
	}
	if step < c.latest.step {
		*c = curve{}
	}
	c.latest = point{step, loss}
	if n := len(c.points); n > 0 && step-c.points[n-1].step <= c.gap {
		return
	}
	c.points = append(c.points, c.latest)
	if len(c.points) == maxCurvePoints {
		for i := range maxCurvePoints / 2 {
			c.points[i] = c.points[2*i]
		}
		c.points = c.points[:maxCurvePoints/2]
		c.gap = (step - c.points[0].step) / len(c.points)
	}
}

func (c curve) clone() curve {
	c.points = slices.Clone(c.points)
	return c
}

// svg draws the loss against the step, on a logarithmic axis of whole decades.
func (c curve) svg() string {
	if len(c.points) < 2 {
		return ""
	}
	const left, top, width, height = 44, 8, 380, 100
	points := append(slices.Clip(c.points), c.latest)
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range points {
		decade := math.Floor(math.Log10(p.loss))
		low, high = min(low, decade), max(high, decade+1)
	}
	var path strings.Builder
	for _, p := range points {
		x := float64(p.step-points[0].step) / float64(c.latest.step-points[0].step)
		y := (high - math.Log10(p.loss)) / (high - low)
		fmt.Fprintf(&path, "%.1f,%.1f ", left+width*x, top+height*y)
	}
	label := func(x, y int, format string, args ...any) string {
		return fmt.Sprintf(`<text x="%d" y="%d" text-anchor="end">%s</text>`, x, y, fmt.Sprintf(format, args...))
	}
	return fmt.Sprintf(`<svg width="%d" height="%d" font-size="11" fill="currentColor">`, left+width+8, top+height+20) +
		fmt.Sprintf(`<path d="M%d %dv%dh%d" fill="none" stroke="currentColor" opacity=".4"/>`, left, top, height, width) +
		`<polyline fill="none" stroke="#0072b2" stroke-width="1.5" points="` + path.String() + `"/>` +
		label(left-4, top+8, "1e%.0f", high) + label(left-4, top+height, "1e%.0f", low) +
		label(left+width, top+height+15, "loss %.2g at step %d", c.latest.loss, c.latest.step) + `</svg>`
}
