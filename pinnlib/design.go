package pinnlib

import (
	"github.com/rdlab-go/rdlab/pinnlib/internal/model"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

type (
	// A Network maps coordinates and a family's parameters to the species. Its
	// fields are Hidden, the width of each hidden layer; Activation; Inputs, their
	// Scaling; Wave, for a wave layer, with Steepness, Drift and LearnPowers; Bypass;
	// Corners; and Ranges, the species' typical values, with Bounded and Gain.
	Network = model.Network
	// A Range is an interval of values, from Min to Max.
	Range = model.Range
	// A Corner is a line, at At on an Axis, where the initial state has a Jump or a
	// kink. The network gets the heat equation's answer to it, at a Diffusivity, as an input.
	Corner = model.Corner

	// A Loss is a weighted sum of mean squared errors. Its Terms are Residual,
	// Initial, Boundary, Edges and Labels; one with no points is left out. It also
	// takes Data with a DataWeight, Lambda, Dimensionless and Margins.
	Loss = model.Loss
	// A Term says where one kind of error is measured: on how many Points, with what
	// Weight and Sampling, whether to Redraw them at each Adam step, and whether a
	// family's parameters lie AtEnds of their ranges.
	Term = model.Term
	// Data holds Points and measured Values, one slice for each species. NaN marks a
	// missing value, and a nil slice a species that was not observed.
	Data = model.Data
)

// An Activation is the nonlinearity of the hidden layers.
type Activation = train.Activation

// The activations.
const (
	Tanh    Activation = train.Tanh
	Swish   Activation = "swish"
	Sigmoid Activation = "sigmoid"
	Sine    Activation = "sine"
)

// A Scaling says how coordinates become inputs.
type Scaling = model.Scaling

// The scalings.
const (
	Centered = model.Centered // every axis to [-1, 1]
	Unscaled = model.Unscaled // the coordinates as they are
	Doubled  = model.Doubled  // as Rohrhofer et al.: space doubled, and the other axes to [0, 2]
)

// A Sampling is a way to spread points.
type Sampling = train.Sampling

// The samplings.
const (
	Uniform        = train.Uniform
	LatinHypercube = train.LatinHypercube
	Halton         = train.Halton // low discrepancy
)
