package main

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChartShowsEachRowsMedian(t *testing.T) {
	var in, out strings.Builder
	for _, ratio := range []float64{9, 0.5, 2.25} {
		for _, r := range rows {
			fmt.Fprintf(&in, "%s\t%s\t1\t1\t%g\n", r.name, r.peer, ratio)
		}
	}
	require.NoError(t, chart(&out, strings.NewReader(in.String())))
	var svg struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal([]byte(out.String()), &svg))
	assert.Equal(t, []string{"bc7", "stb_dxt's BC1", "2.25"}, svg.Texts[len(svg.Texts)-3:])

	assert.ErrorContains(t, chart(io.Discard, strings.NewReader("bc1\tstb\t1\t1\t1\n")), "no line for update/wide/100000")
	assert.ErrorContains(t, chart(io.Discard, strings.NewReader("bc1 stb\n")), "line 1")
}
