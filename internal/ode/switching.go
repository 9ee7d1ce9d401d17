package ode

// NewSwitching returns a stepper that takes the cheaper of an explicit pair and a
// stiff method, as LSODA does. Stability fixes the cost of the first; the second it
// can only try. A stiff step costs about as much as so many explicit ones.
func NewSwitching(pair *Tableau, stiff Stepper, cost float64) Stepper {
	s := &switching{explicit: NewRungeKutta(pair), stiff: stiff, bound: pair.StabilityBound, cost: cost}
	s.Reset()
	return s
}

type switching struct {
	explicit, stiff, current Stepper
	bound, cost              float64
	limited                  int     // explicit steps that stability cut short
	patience                 int     // the number of those before the next trial
	since                    int     // stiff steps since the change
	covered                  float64 // by those of this trial, in explicit steps
	credit                   float64 // a fading memory of the gains of earlier trials
}

const (
	// trial is the number of stiff steps over which their worth is judged.
	trial = 30
	// firstPatience is the number of limited steps that lead to the first trial.
	firstPatience = 4
	// limitedShare of the stability bound marks a step that stability has limited.
	limitedShare = 0.6
	// leastTrials is the length, in trials, of an integration that repays one.
	leastTrials = 4
	// creditMemory keeps one busy spell from ending a good run.
	creditMemory = 0.7
	// stillGrowing is the last step over a trial's mean that earns another trial.
	stillGrowing = 1.5
)

func (s *switching) String() string { return s.current.String() }

func (s *switching) Reset() {
	s.patience = firstPatience
	s.use(s.explicit)
}

func (s *switching) use(stepper Stepper) {
	stepper.Reset()
	s.current, s.limited, s.since, s.covered, s.credit = stepper, 0, 0, 0, 0
}

func (s *switching) Step(it *Integration, longest, stop float64) error {
	from := it.T
	err := s.current.Step(it, longest, stop)
	if err == ErrStepVanished && s.current == s.explicit {
		s.use(s.stiff)
		err = s.stiff.Step(it, longest, stop)
	}
	if err != nil {
		return err
	}
	worth := (it.T - from) * it.Radius / s.bound // in explicit steps
	if s.current == s.stiff {
		s.judgeTrial(worth)
		return nil
	}
	if worth > limitedShare {
		s.limited++
	}
	if s.limited >= s.patience && (it.Span-it.T)*it.Radius/s.bound > leastTrials*trial*s.cost {
		s.use(s.stiff)
	}
	return nil
}

// judgeTrial counts a stiff step, and goes back to explicit ones if it does not pay.
func (s *switching) judgeTrial(worth float64) {
	s.since++
	s.covered += worth
	if s.since%trial > 0 {
		return
	}
	gain := s.credit + s.covered - s.cost*trial
	if gain < 0 && s.since > trial && worth < stillGrowing*s.covered/trial {
		s.patience = max(2*s.patience, int(leastTrials*trial*s.cost))
		s.use(s.explicit)
		return
	}
	s.covered, s.credit = 0, creditMemory*max(0, gain)
}
