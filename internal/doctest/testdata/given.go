// What the manual's fragments of Go take for granted. Imports are added as for those.
package manual

var (
	d              *db.DB
	g              *scenegraph.Graph
	e              *editor.Editor
	registry       *asset.Registry
	ctx            context.Context
	err            error
	list           scenegraph.DrawList
	batch          scenegraph.Batch
	picture        db.Picture
	frustum        simd.Frustum
	viewProjection simd.Mat4

	h, level, hero, bench, cameraNode handle.Handle

	running               bool
	x, z, seconds, aspect float32
	height                int
	start                 time.Time
	line                  string
	data                  []byte
	file, output          io.Writer
	characters, particles []struct{}
	heightMapLoader       *loaders.Loader
	onGPU                 *db.GPU
)

// The engine's own.
var (
	playing    func() bool
	draw       func()
	render     func(mesh, material handle.Handle, world simd.Affine)
	upload     func(mesh handle.Handle, attributes []asset.Attribute, vertices, indices []byte)
	discard    func(handle.Handle)
	bind       func(asset.TextureSlot, handle.Handle)
	play       func(encoding asset.AudioEncoding, rate uint32, samples []byte)
	animate    func(*jobs.Worker, int)
	move       func(lo, hi int)
	teleport   func(context.Context, io.Writer, []string) error
	openVulkan func(*testing.T) (gpu.Device, gputest.Reader)
)
