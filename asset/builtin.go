package asset

var builtin = &Registry{}

// The built-in types. Their tokens are valid for every registry, and their
// Under and Holds lists are the scene graph's default rules.
var (
	TransformType = define(Spec[Transform]{
		Name: "Transform", Storage: RuntimeOnly, Under: []string{Root, "Transform"},
	})
	MeshInstanceType = define(Spec[MeshInstance]{
		Name: "MeshInstance", Storage: RuntimeOnly, Under: onNodes, Holds: []string{"Mesh", "Skin", "Material"},
	})
	MeshType = define(Spec[Mesh]{
		Name: "Mesh", Storage: GPUBacked, Under: onNodes, Holds: []string{"Material"},
		Check: (*Mesh).check, CheckData: (*Mesh).checkData,
	})
	MaterialType = define(Spec[Material]{
		Name: "Material", Holds: []string{"Texture", "Shader"}, Check: (*Material).check,
	})
	TextureType = define(Spec[Texture]{Name: "Texture", Storage: GPUBacked, Check: (*Texture).check})
	CameraType  = define(Spec[Camera]{Name: "Camera", Under: onNodes, Check: (*Camera).check})
	LightType   = define(Spec[Light]{Name: "Light", Under: onNodes, Check: (*Light).check})
	SceneType   = define(Spec[Scene]{
		Name: "Scene", Holds: []string{Any}, Check: (*Scene).check, CheckData: (*Scene).checkData,
	})
	SkinType      = define(Spec[Skin]{Name: "Skin", Check: (*Skin).check})
	AnimationType = define(Spec[Animation]{
		Name: "Animation", Check: (*Animation).check, CheckData: (*Animation).checkData,
	})
	AnimationGraphType = define(Spec[AnimationGraph]{
		Name: "AnimationGraph", Holds: []string{"Animation"}, Check: (*AnimationGraph).check,
	})
	AudioType  = define(Spec[Audio]{Name: "Audio", Under: onNodes, Check: (*Audio).check})
	VideoType  = define(Spec[Video]{Name: "Video", Under: onNodes, Check: (*Video).check})
	ScriptType = define(Spec[Script]{
		Name: "Script", Under: []string{Root, "Transform"}, Holds: []string{Any}, Check: (*Script).check,
	})
	ShaderType   = define(Spec[Shader]{Name: "Shader", Holds: []string{"Shader"}, Check: (*Shader).check})
	FontType     = define(Spec[Font]{Name: "Font", Check: (*Font).check})
	ColliderType = define(Spec[Collider]{
		Name: "Collider", Under: onNodes, Holds: []string{"PhysicsMaterial"},
		Check: (*Collider).check, CheckData: (*Collider).checkData,
	})
	PhysicsMaterialType = define(Spec[PhysicsMaterial]{Name: "PhysicsMaterial"})
	DataType            = define(Spec[Data]{Name: "Data", Under: onNodes, Holds: []string{Any}, Check: (*Data).check})

	// UnknownType stands in for a type that a pak has and the program has not
	// registered. Such an asset loads, but its record is not readable.
	UnknownType = define(Spec[Unknown]{Name: "Unknown", Under: []string{Root, Any}, Holds: []string{Any}})
)

var onNodes = []string{"Transform"}

// Unknown is the record of [UnknownType].
type Unknown struct{ Base }

func define[T any](spec Spec[T]) Type[T] { return MustRegister(builtin, spec) }
