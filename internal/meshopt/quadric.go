package meshopt

// A quadric is a weighted sum of squared distances to planes (Garland and
// Heckbert, "Surface Simplification Using Quadric Error Metrics", 1997).
type quadric struct {
	squares, products vec // the factors of xx, yy, zz and of yz, zx, xy
	linear            vec
	constant          float64
	weight            float64
}

// plane returns the quadric of the plane through p with the unit normal n.
func plane(n, p vec, weight float64) quadric {
	d := -n.dot(p)
	return quadric{
		squares: n.squares().scale(weight), products: n.products().scale(2 * weight),
		linear: n.scale(2 * weight * d), constant: float64(weight * d * d), weight: float64(weight),
	}
}

func (v vec) squares() vec  { return vec{v.x * v.x, v.y * v.y, v.z * v.z} }
func (v vec) products() vec { return vec{v.y * v.z, v.z * v.x, v.x * v.y} }

func (q *quadric) add(r *quadric) {
	q.squares, q.products, q.linear = q.squares.add(r.squares), q.products.add(r.products), q.linear.add(r.linear)
	q.constant += r.constant
	q.weight += r.weight
}

func (q *quadric) at(p vec) float64 {
	return max(q.squares.dot(p.squares())+q.products.dot(p.products())+q.linear.dot(p)+q.constant, 0)
}
