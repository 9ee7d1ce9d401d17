package run

// A Decay follows the magnitude of a species, to see whether it dies away and whether it comes back.
type Decay struct {
	Peak   float64 // the largest so far
	trough float64 // the least since then
	regrew bool
}

// A species has decayed deeply under DeepDecay of its peak, and has grown again if
// it then rises by a factor of regrowth.
const DeepDecay, regrowth = 0.01, 10

// Observe takes the present magnitude, and the size under which that is only noise.
func (d *Decay) Observe(now, noise float64) {
	d.regrew = d.regrew || d.trough < DeepDecay*d.Peak && now > regrowth*max(d.trough, noise)
	if now >= d.Peak {
		d.Peak, d.trough = now, now
	}
	d.trough = min(d.trough, now)
}

// Describe returns an extent that reaches the peak, and says what was seen.
func (d *Decay) Describe(e Extent) Extent {
	e.Regrew, e.Fades = d.regrew, !d.regrew && d.trough < DeepDecay*d.Peak
	if e.Hi >= -e.Lo {
		e.Hi = max(e.Hi, d.Peak)
	} else {
		e.Lo = min(e.Lo, -d.Peak)
	}
	return e
}
