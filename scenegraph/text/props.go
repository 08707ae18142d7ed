package text

import (
	"math"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/sexpr"
)

var floatList = sexpr.NewKeywords("floats")

func (p *parser) props() (props asset.Props) {
	for name := range p.Names() {
		props = append(props, asset.Prop{Name: name, Value: p.propValue()})
	}
	return props
}

func (p *parser) propValue() any {
	switch kind := p.Next(); kind {
	case sexpr.String:
		return p.Text()
	case sexpr.Integer, sexpr.Float:
		ahead := *p.Reader // a copy, to count the numbers without passing them
		if ahead.Word(); !ahead.AtEnd() {
			return p.float64s()
		} else if kind == sexpr.Integer {
			return p.Int(math.MinInt64, math.MaxInt64)
		}
		return p.Float64()
	case sexpr.Form:
		var list []float64
		for range p.Forms(floatList) {
			list = p.float64s()
		}
		return list
	case sexpr.Word:
		word := p.Word()
		if !strings.EqualFold(word, "true") && !strings.EqualFold(word, "false") {
			p.Failf("a property is a finite number, true, false or a string between double quotes, and %q is none of them", word)
		}
		return strings.EqualFold(word, "true")
	}
	return true
}

func (p *parser) float64s() []float64 {
	list := []float64{}
	for !p.AtEnd() {
		list = append(list, p.Float64())
	}
	return list
}

// props writes (keyword (NAME VALUE)...), unless there are none.
func (w printer) props(keyword string, props asset.Props) {
	if len(props) == 0 {
		return
	}
	var names []string
	w.Open(keyword)
	for _, prop := range props {
		names = append(names, prop.Name)
		w.Open(prop.Name)
		w.propValue(prop)
		w.Close()
	}
	w.Close()
	w.distinct(keyword, names)
}

func (w printer) propValue(prop asset.Prop) {
	switch v := prop.Value.(type) {
	case bool:
		w.Bool(v)
	case int64:
		w.Int(v)
	case float64:
		w.Float64(v)
	case string:
		w.Text(v)
	case []float64:
		if len(v) < 2 {
			w.Open("floats")
			defer w.Close()
		}
		for _, x := range v {
			w.Float64(x)
		}
	default:
		w.Failf("property %q is a %T: use bool, int64, float64, string or []float64", prop.Name, v)
	}
}
