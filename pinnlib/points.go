package pinnlib

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// A learner is one network in training, with its own points and random numbers.
type learner struct {
	*model
	loss  Loss
	parts []part
	rng   *rand.Rand
	theta []float64
	// points holds the fixed points of each part; keys seed the redrawn ones.
	points []pde.Points
	keys   []uint64
	// before is the solution up to the model's window, if that starts late.
	before *piece
}

func newLearner(m *model, loss Loss, rng *rand.Rand, before *piece) *learner {
	l := &learner{model: m, loss: loss, parts: m.parts(loss), rng: rng, theta: m.initialWeights(rng), before: before}
	for _, p := range l.parts {
		l.points = append(l.points, l.sample(p, p.Points))
		l.keys = append(l.keys, rng.Uint64())
	}
	return l
}

func seeded(seed int64) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0x5eed)) }

// sample returns n fresh points of a part, with every column that it names.
func (l *learner) sample(p part, n int) pde.Points {
	points := pde.Points{}
	for k, column := range cmp.Or(p.Sampling, Halton).Sample(l.rng, p.dimensions, n) {
		points[train.Unit(k).Name] = column
	}
	for coordinate, formula := range p.region {
		points[coordinate.Name] = formula.Eval(n, points.Column)
	}
	if l.before != nil {
		for s, values := range l.before.eval(points) {
			points[handedOver(l.problem.Species[s]).Name] = values
		}
	}
	return points
}

// objective returns the loss of learners that share a model and a Loss. With
// frozen set, terms that are redrawn use the learners' fixed points instead.
func objective(machine train.Machine, frozen bool, learners ...*learner) *train.Objective {
	first := learners[0]
	var terms []train.Term
	for i, p := range first.parts {
		term := train.Term{Residuals: p.residuals, Operator: p.operator, Weight: cmp.Or(p.Weight, 1)}
		redraw := &train.Redraw{Count: p.Points, Dimensions: p.dimensions, Sampling: cmp.Or(p.Sampling, Halton), Region: p.region}
		for _, l := range learners {
			term.Points, redraw.Keys = append(term.Points, l.points[i]), append(redraw.Keys, l.keys[i])
		}
		if p.Redraw && !frozen {
			term.Redraw = redraw
		}
		terms = append(terms, term)
	}
	if first.loss.Data != nil {
		terms = append(terms, first.dataTerm(first.loss, len(learners)))
	}
	return train.NewObjective(machine, first.net, len(learners), terms)
}

// usePoints puts the learner's fixed points into an objective of one member,
// which saves compiling another.
func (l *learner) usePoints(o *train.Objective) {
	for i, points := range l.points {
		o.SetPoints(i, []pde.Points{points})
	}
}

// A survey holds the size of each part's residuals on fresh, even points.
type survey struct {
	candidates []pde.Points
	sizes      [][]float64
}

func (l *learner) survey() survey {
	const oversampling = 8
	var s survey
	for i, p := range l.parts {
		candidates := l.sample(p, oversampling*p.Points)
		s.candidates, s.sizes = append(s.candidates, candidates), append(s.sizes, l.residualSizes(i, candidates))
	}
	return s
}

func (l *learner) residualSizes(i int, points pde.Points) []float64 {
	p := &l.parts[i]
	if p.evaluator == nil {
		p.evaluator = train.NewEvaluator(l.net, p.residuals, p.operator)
	}
	sizes := make([]float64, points.Len())
	for _, residuals := range p.evaluator.Eval(l.theta, points) {
		for k, r := range residuals {
			sizes[k] = math.Hypot(sizes[k], r)
		}
	}
	return sizes
}

// unseenLoss returns the loss on the surveyed points.
func (l *learner) unseenLoss(s survey) (loss float64) {
	for i, sizes := range s.sizes {
		loss += cmp.Or(l.parts[i].Weight, 1) * floats.Dot(sizes, sizes) / float64(len(sizes))
	}
	return loss
}

// refine gives each part new fixed points: half of them spread evenly, and half
// chosen from the survey in proportion to the residual.
func (l *learner) refine(s survey) {
	for i, p := range l.parts {
		chosen := p.Points / 2
		total := floats.Sum(s.sizes[i])
		if !(total > 0 && total < math.Inf(1)) {
			chosen = 0
		}
		points := l.sample(p, p.Points-chosen)
		// Systematic sampling: take a candidate each time the running sum passes a mark.
		spacing := total / float64(chosen)
		running, taken := l.rng.Float64()*spacing, 0
		for k, size := range s.sizes[i] {
			if running += size; running >= spacing && taken < chosen {
				running, taken = running-spacing, taken+1
				for name, column := range s.candidates[i] {
					points[name] = append(points[name], column[k])
				}
			}
		}
		// Making up the count keeps the compiled shapes.
		for name, column := range l.sample(p, chosen-taken) {
			points[name] = append(points[name], column...)
		}
		l.points[i] = points
	}
}
