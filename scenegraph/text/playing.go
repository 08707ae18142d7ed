package text

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/sexpr"
)

var (
	trackKeywords   = playheadFields(&asset.Playhead{}).keywords("animation", "once")
	machineKeywords = sexpr.NewKeywords("state", "parameters")
)

func playheadFields(p *asset.Playhead) fields {
	return fields{{"time", floatsOf(&p.Time)}, {"speed", floatsOf(&p.Speed)}, {"weight", floatsOf(&p.Weight)}, {"fade", floatsOf(&p.Fade)}}
}

// track reads (play CLIP ...).
func (p *parser) track() asset.Track {
	t, named := asset.Play(""), p.Next() != sexpr.Form
	if named {
		t.Clip = p.Text()
	}
	for keyword := range p.Forms(trackKeywords) {
		switch keyword {
		case "animation":
			t.Animation = p.reference("animation")
		case "once":
			t.Once = p.flag()
		default:
			p.numbers(playheadFields(&t.Playhead).named(keyword))
		}
	}
	if !named && t.Animation.ID.IsZero() {
		p.Failf("(play) needs the name of a clip, or an (animation)")
	}
	return t
}

// machine reads (animgraph REF ...).
func (p *parser) machine(playing *asset.Playing) {
	playing.Graph = p.referenceOrNone("animgraph")
	for keyword := range p.Forms(machineKeywords) {
		if keyword == "state" {
			playing.State = p.Text()
			continue
		}
		for name := range p.Names() {
			playing.Parameters = append(playing.Parameters, asset.Prop{Name: name, Value: p.Float64()})
		}
	}
}

func (w printer) playing(playing *asset.Playing) {
	for _, t := range playing.Tracks {
		defaults := asset.Play("")
		w.Open("play")
		if t.Clip != "" || t.Animation.ID.IsZero() {
			w.Text(t.Clip)
		}
		w.link("animation", t.Animation)
		w.fields(playheadFields(&t.Playhead), playheadFields(&defaults.Playhead))
		w.flag("once", t.Once != 0)
		w.Close()
	}
	if playing.Graph.ID.IsZero() && playing.State == "" && len(playing.Parameters) == 0 {
		return
	}
	w.Open("animgraph")
	if w.reference(playing.Graph); playing.State != "" {
		w.texts("state", playing.State)
	}
	for _, parameter := range playing.Parameters {
		if _, ok := parameter.Value.(float64); !ok {
			w.Failf("parameter %q is a %T: use float64", parameter.Name, parameter.Value)
		}
	}
	w.props("parameters", playing.Parameters)
	w.Close()
}
