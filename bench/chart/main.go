// Chart draws the output of bin/peers as an SVG of ratios and their targets.
//
//	go run ./bench/chart < runs.tsv > docs/images/speed.svg
//
// Where the input holds several runs, it draws each row's median.
package main

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A row is a line of bin/peers, and the ratio that Quarry aims for.
type row struct {
	name, peer, against string
	target              float64
}

// rows has the cases whose peer is somebody else's code.
var rows = []row{
	{"update/wide/100000", "cglm", "cglm", 3},
	{"update/bushy/100000", "cglm", "cglm", 3},
	{"update/chains/100000", "cglm", "cglm", 3},
	{"update/rigs/100000", "cglm", "cglm", 3},
	{"update/random/100000", "cglm", "cglm", 3},
	{"update/deep/10000", "cglm", "cglm", 1.5},
	{"update/wide/1000000", "cglm", "cglm", 1.9},
	{"update/rigs/1000000", "cglm", "cglm", 1.9},
	{"frame-bound/rigs/100000", "cglm", "cglm", 2},
	{"frame-each/rigs/100000", "cglm", "cglm", 0.8},
	{"load/100000", "assimp", "assimp", 50},
	{"jobs/empty", "tbb", "oneTBB", 1.05},
	{"jobs/1us", "tbb", "oneTBB", 1.05},
	{"jobs/forkjoin", "tbb", "oneTBB", 3},
	{"stream/lz4", "lz4", "bare LZ4", 1.6},
	{"text/100000", "json", "encoding/json", 10},
	{"bc1", "stb", "stb_dxt", 1.5},
	{"bc7", "stb", "stb_dxt's BC1", 0.15},
}

// The picture's measures, in pixels.
const (
	width, top, rowHeight = 860, 64, 24
	even, decade          = 470, 170 // where a ratio of 1 lies, and how far on ten times that
	ahead, behind, ink    = "#2b6cb0", "#c05621", "#1a202c"
)

func main() {
	if err := chart(os.Stdout, os.Stdin); err != nil {
		fmt.Fprintln(os.Stderr, "chart:", err)
		os.Exit(1)
	}
}

func chart(out io.Writer, in io.Reader) error {
	ratios, err := read(in)
	if err != nil {
		return err
	}
	w, bottom := bufio.NewWriter(out), top+rowHeight*len(rows)
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13" fill="%s">`+"\n", width, bottom+12, ink)
	fmt.Fprintln(w, `<rect width="100%" height="100%" fill="white"/>`)
	fmt.Fprintln(w, `<text x="12" y="24" font-size="15">How many times as fast as its peer Quarry is. A black mark is the target.</text>`)
	for _, ratio := range []float64{0.1, 0.3, 1, 3, 10, 30, 100} {
		fmt.Fprintf(w, `<path d="M%.1f %dV%d" stroke="#cbd5e0"/><text x="%.1[1]f" y="%[4]d" text-anchor="middle">%g×</text>`+"\n", x(ratio), top-4, bottom, top-10, ratio)
	}
	for i, r := range rows {
		runs := ratios[[2]string{r.name, r.peer}]
		if len(runs) == 0 {
			return fmt.Errorf("the input has no line for %s against %s", r.name, r.peer)
		}
		slices.Sort(runs)
		r.draw(w, top+i*rowHeight, runs[len(runs)/2])
	}
	fmt.Fprintln(w, "</svg>")
	return w.Flush()
}

// read returns the ratios of each case and peer.
func read(in io.Reader) (map[[2]string][]float64, error) {
	ratios, lines := map[[2]string][]float64{}, bufio.NewScanner(in)
	for n := 1; lines.Scan(); n++ {
		fields := strings.Split(lines.Text(), "\t")
		ratio, err := strconv.ParseFloat(fields[len(fields)-1], 64)
		if len(fields) != 5 || err != nil || ratio <= 0 {
			return nil, fmt.Errorf("line %d is not one that bin/peers prints", n)
		}
		ratios[[2]string(fields)] = append(ratios[[2]string(fields)], ratio)
	}
	return ratios, lines.Err()
}

func x(ratio float64) float64 { return even + decade*math.Log10(ratio) }

func (r row) draw(w io.Writer, y int, ratio float64) {
	colour := ahead
	if ratio < 1 {
		colour = behind
	}
	fmt.Fprintf(w, `<text x="12" y="%d">%s</text><text x="190" y="%[1]d" fill="#4a5568">%[3]s</text>`+"\n", y+16, html.EscapeString(r.name), html.EscapeString(r.against))
	fmt.Fprintf(w, `<path d="M%d %dH%.1f" stroke="%s" stroke-width="14"/>`, even, y+12, x(ratio), colour)
	fmt.Fprintf(w, `<path d="M%.1f %dv20" stroke="%s" stroke-width="2"/>`, x(r.target), y+2, ink)
	fmt.Fprintf(w, `<text x="%.1f" y="%d">%.3g</text>`+"\n", x(max(ratio, r.target, 1))+6, y+16, ratio)
}
