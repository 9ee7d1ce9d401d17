// Package chart shows solutions and data: as interactive charts in a notebook or
// an HTML page, and as PNG, SVG and PDF pictures.
//
// Each kind of chart is one call, and methods adjust it:
//
//	chart.Profiles(grid, net).Show()
//	chart.Error(net).Title("Where the network errs").Save("error.pdf")
//
// The methods return a changed copy, so a chart can be the start of several. A
// chart that cannot be made keeps its error until it is shown or saved. Every
// chart of an inaccurate solution says so. All titles and labels are plain text.
//
// A chart of solutions follows their axes in the order x, y, t, parameters. It
// plots the first one or two, and gives each of the others a slider. [At] fixes
// an axis, which moves the rest up: Profiles of a solution at one x is a time series.
package chart
