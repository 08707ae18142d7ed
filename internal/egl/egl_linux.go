//go:build gl && cgo

package egl

/*
#cgo LDFLAGS: -ldl
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <stdlib.h>

// The library is opened at run time, so that a program starts without it and can say what is missing.
static PFNEGLGETPROCADDRESSPROC getProcAddress;

static int load(void) {
	void *library = dlopen("libEGL.so.1", RTLD_NOW);
	getProcAddress = library ? (PFNEGLGETPROCADDRESSPROC)dlsym(library, "eglGetProcAddress") : NULL;
	return getProcAddress != NULL;
}

static void *address(const char *name) { return (void *)getProcAddress(name); }

#define EGL(name) ((__typeof__(&name))getProcAddress(#name))

// displays lists Mesa's surfaceless platform, and then each device, which is how other drivers offer theirs.
static int displays(EGLDisplay *list, int most) {
	PFNEGLGETPLATFORMDISPLAYEXTPROC get = address("eglGetPlatformDisplayEXT");
	PFNEGLQUERYDEVICESEXTPROC query = address("eglQueryDevicesEXT");
	EGLDeviceEXT devices[most];
	EGLint count = 0;
	if (!get) return 0;
	list[0] = get(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
	if (!query || !query(most - 1, devices, &count)) count = 0;
	for (int i = 0; i < count; i++) list[1 + i] = get(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
	return 1 + count;
}

// enter makes a context current, and returns EGL_SUCCESS or the error.
static EGLint enter(EGLDisplay display) {
	const EGLint want[] = {
		EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 1,
		EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE,
	};
	EGLContext context = EGL_NO_CONTEXT;
	if (EGL(eglInitialize)(display, NULL, NULL) && EGL(eglBindAPI)(EGL_OPENGL_API))
		context = EGL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, want);
	if (context && EGL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) return EGL_SUCCESS;
	EGLint error = EGL(eglGetError)();
	if (context) EGL(eglDestroyContext)(display, context);
	return error == EGL_SUCCESS ? EGL_BAD_CONTEXT : error;
}

// leave destroys the current context. The display stays open, since other threads may share it.
static void leave(void) {
	EGLDisplay display = EGL(eglGetCurrentDisplay)();
	EGLContext context = EGL(eglGetCurrentContext)();
	EGL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
	EGL(eglDestroyContext)(display, context);
	EGL(eglReleaseThread)();
}
*/
import "C"

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"
)

const remedy = "install EGL and a driver (Debian and Ubuntu: libegl1 libegl-mesa0 libgl1-mesa-dri; " +
	"Fedora: mesa-libEGL mesa-dri-drivers), which work without a GPU too"

var loaded = sync.OnceValue(func() bool { return C.load() != 0 })

// A Context is an OpenGL core context of version 4.1 or later. It has no default
// framebuffer, so draw into a framebuffer object.
type Context struct{ open bool }

// Open makes a context current on the calling goroutine, which is locked to its thread until
// Close and must not have another. The error says what to install.
func Open() (*Context, error) {
	if !loaded() {
		return nil, fmt.Errorf("libEGL.so.1 cannot be loaded: %s", remedy)
	}
	runtime.LockOSThread()
	list := make([]C.EGLDisplay, 9)
	status := C.EGLint(C.EGL_BAD_DISPLAY)
	for _, display := range list[:C.displays(&list[0], C.int(len(list)))] {
		if status = C.enter(display); status == C.EGL_SUCCESS {
			return &Context{open: true}, nil
		}
	}
	runtime.UnlockOSThread()
	return nil, fmt.Errorf("no driver offers OpenGL 4.1 without a display (EGL error %#x): %s", int(status), remedy)
}

// Close destroys the context, on the goroutine that opened it. Closing again does nothing.
func (c *Context) Close() {
	if c.open {
		c.open = false
		C.leave()
		runtime.UnlockOSThread()
	}
}

// ProcAddress returns an OpenGL function for loaders such as go-gl's, or nil.
func ProcAddress(name string) unsafe.Pointer {
	if !loaded() {
		return nil
	}
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return C.address(text)
}
