package chart

import "github.com/rdlab-go/rdlab/chart/internal/web"

// Stored returns the chart in a notebook's output as [Chart.HTML] would, or "" if
// the output is no chart. form gives the output's content by MIME type. Unless
// trusted, a chart whose options could hold code stays a picture.
func Stored(form func(mime string) string, trusted bool) string { return web.Stored(form, trusted) }
