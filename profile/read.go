package profile

import (
	"math"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/sexpr"
)

const mostWorkers = 1 << 16

var (
	heads           = sexpr.NewKeywords("profile")
	profileKeywords = sexpr.NewKeywords("from", "texture", "mesh", "compression", "locked", "budget")
	budgetKeywords  = sexpr.NewKeywords("cpu-memory", "gpu-memory", "triangles", "read-rate", "workers", "frame-time", "texture-quality")
	qualities       = sexpr.NewKeywords("high", "ultra", "medium", "low") // in the order of the constants
)

// Parse reads a .profile file. What it leaves out is taken from the built-in
// profile that its (from) names, or else is zero. The error is a *sexpr.Error,
// which has the given name as its file.
func Parse(name string, data []byte) (Profile, error) {
	r := sexpr.NewReader(name, data, asset.Limits{})
	var p *Profile
	for range r.Forms(heads) {
		p = new(readProfile(r))
	}
	if p == nil {
		r.Failf("the file is empty: it needs a form such as (profile (from desktop))")
	}
	if err := r.Err(); err != nil {
		return Profile{}, err
	}
	return *p, nil
}

func readProfile(r *sexpr.Reader) (p Profile) {
	first := true
	for keyword := range r.Forms(profileKeywords) {
		switch keyword {
		case "from":
			if !first {
				r.Failf("(from) must come first, since it sets everything")
			}
			name, known := r.Word(), false
			if p, known = Builtin(name); !known {
				r.Failf("there is no built-in profile %q: %s", name, names.Suggest(name, Names()))
			}
		case "locked":
			p.Locked = r.Bool()
		case "budget":
			readBudget(r, &p.Budget)
		default:
			var o Override
			o.Read(r, keyword)
			p.Cooking = o.apply(p.Cooking)
		}
		first = false
	}
	return p
}

func readBudget(r *sexpr.Reader, b *Budget) {
	amount := func(u units) int64 {
		n, err := u.parse(r.Word())
		r.FailAt(r.Pos(), err)
		return n
	}
	for keyword := range r.Forms(budgetKeywords) {
		switch keyword {
		case "cpu-memory":
			b.CPUMemory = Bytes(amount(byteUnits))
		case "gpu-memory":
			b.GPUMemory = Bytes(amount(byteUnits))
		case "triangles":
			b.Triangles = r.Int(0, math.MaxInt64)
		case "read-rate":
			b.ReadRate = amount(rateUnits)
		case "workers":
			b.Workers = int(r.Int(0, mostWorkers))
		case "frame-time":
			b.FrameTime = time.Duration(amount(timeUnits))
		case "texture-quality":
			b.Quality = Quality(r.Choice(qualities))
		}
	}
}
