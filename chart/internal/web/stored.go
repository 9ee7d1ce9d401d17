package web

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxSpecBytes bounds what is unpacked from a notebook that anyone may have written.
const maxSpecBytes = 256 << 20

var (
	packedData  = regexp.MustCompile(`^[A-Za-z0-9+/=]+$`)
	figureInDiv = regexp.MustCompile(`^<div class="rdlab-chart" data-figure="([^"]*)"`)
)

// Stored returns the HTML of the chart in a notebook's output, whose forms are
// given by MIME type, or "" if it holds none. Unless trusted, only plain data is drawn.
func Stored(form func(mime string) string, trusted bool) string {
	data := form(MIME)
	if inHTML := figureInDiv.FindStringSubmatch(form("text/html")); inHTML != nil && form("image/png") != "" {
		data = inHTML[1]
	}
	if !packedData.MatchString(data) {
		return ""
	}
	var spec struct {
		Width   float64
		Scripts []string
	}
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if err != nil || json.NewDecoder(io.LimitReader(unzipped, maxSpecBytes)).Decode(&spec) != nil {
		return ""
	}
	scripts := slices.DeleteFunc([]string{"echarts", "echarts-gl"}, func(name string) bool { return !slices.Contains(spec.Scripts, name) })
	var png []byte
	if form("image/png") != "" {
		png, _ = base64.StdEncoding.DecodeString(form("image/png"))
	}
	return Packed{Data: data, scripts: scripts, untrusted: !trusted}.HTML(png, spec.Width, form("text/plain"))
}
