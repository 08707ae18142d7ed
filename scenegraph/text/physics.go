package text

import "github.com/quarry/quarry/asset"

var physicsKeywords = physicsFields(&asset.PhysicsMaterial{}).keywords()

func physicsFields(m *asset.PhysicsMaterial) fields {
	return fields{
		{"static-friction", floatsOf(&m.StaticFriction)}, {"dynamic-friction", floatsOf(&m.DynamicFriction)},
		{"restitution", floatsOf(&m.Restitution)}, {"density", floatsOf(&m.Density)},
	}
}

func defaultPhysics() *asset.PhysicsMaterial {
	return &asset.PhysicsMaterial{StaticFriction: 0.6, DynamicFriction: 0.6, Density: 1000}
}

func (p *parser) physicsMaterial() *asset.Draft {
	m, start := defaultPhysics(), p.Pos()
	p.fields(physicsFields(m), physicsKeywords)
	p.FailAt(start, physicsFields(m).checkNotNegative())
	return asset.PhysicsMaterialType.Draft(*m)
}

func (w printer) physicsMaterial(d *asset.Draft) {
	f := physicsFields(asset.PhysicsMaterialType.Record(d))
	if err := f.checkNotNegative(); err != nil {
		w.Failf("%w", err)
	}
	w.Open("physics-material")
	w.fields(f, physicsFields(defaultPhysics()))
	w.Close()
}
