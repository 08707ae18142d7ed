package promise

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/testenv"
)

func TestC(t *testing.T) {
	header, err := os.ReadFile(filepath.Join(root, "internal", "capi", "quarry.h"))
	require.NoError(t, err)
	keep(t, "c.txt", cFacts(t, string(header)))
}

var (
	cComment  = regexp.MustCompile(`(?s)/\*.*?\*/`)
	cMacro    = regexp.MustCompile(`(?m)^#define (QUARRY_.*\S)`)
	cFunction = regexp.MustCompile(`(?m)^\w[\w *]*\b(quarry_\w+)\(`)
)

// cFacts lists what a header declares, as the C compiler describes it to a debugger.
func cFacts(t *testing.T, header string) (all facts) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads an ELF file")
	}
	header = cComment.ReplaceAllString(header, "")
	for _, m := range cMacro.FindAllStringSubmatch(header, -1) {
		if !strings.HasPrefix(m[1], "QUARRY_API_VERSION") {
			all.add("#define %s", m[1])
		}
	}
	for _, m := range cFunction.FindAllStringSubmatch(header, -1) {
		header += fmt.Sprintf("\n__typeof__(%s) *address_of_%[1]s;", m[1])
	}
	object := filepath.Join(t.TempDir(), "header.o")
	compile := exec.Command(testenv.Tool(t, "cc"), "-g", "-fno-eliminate-unused-debug-types", "-c", "-o", object, "-xc", "-")
	compile.Stdin, compile.Stderr = strings.NewReader(header), t.Output()
	require.NoError(t, compile.Run())
	file, err := elf.Open(object)
	require.NoError(t, err)
	defer file.Close()
	data, err := file.DWARF()
	require.NoError(t, err)

	for entries := data.Reader(); ; {
		e, err := entries.Next()
		require.NoError(t, err)
		if e == nil {
			return all
		}
		name, _ := e.Val(dwarf.AttrName).(string)
		if !strings.Contains(strings.ToLower(name), "quarry_") {
			continue
		}
		if e.Tag == dwarf.TagEnumerator {
			all.add("enum %s = %v", name, e.Val(dwarf.AttrConstValue))
		} else if offset, typed := e.Val(dwarf.AttrType).(dwarf.Offset); typed {
			of, err := data.Type(offset)
			require.NoError(t, err)
			all.addC(name, of)
		}
	}
}

func (f *facts) addC(name string, t dwarf.Type) {
	if function, ok := strings.CutPrefix(name, "address_of_"); ok {
		f.add("function %s: %v", function, t.(*dwarf.PtrType).Type)
		return
	}
	f.add("typedef %s: %v", name, t)
	s, isStruct := t.(*dwarf.StructType)
	if !isStruct || s.Field[0].Name != "self" { // programs only point to records, which may grow
		f.add("sizeof %s: %d", name, t.Size())
	}
	if isStruct {
		for _, field := range s.Field {
			if !strings.HasPrefix(field.Name, "reserved") {
				f.add("field %s.%s: %v, at %d", name, field.Name, field.Type, field.ByteOffset)
			}
		}
	}
}

func TestCFactsTellBreaksFromAdditions(t *testing.T) {
	const source = `
#define QUARRY_API_VERSION 1
#define QUARRY_NONE {0}
typedef unsigned quarry_state;
enum { QUARRY_READY = 2, QUARRY_FAILED };
typedef struct quarry_options { int workers; void (*read)(char *to); char reserved[16]; } quarry_options;
typedef struct quarry_light { long self; float range; } quarry_light;
const char *quarry_open(const quarry_options *options); /* quarry_close(), in a comment */
`
	judge(t, source, func(source string) facts { return cFacts(t, source) }, []change{
		{"{0}", "{1}", true},
		{"unsigned", "unsigned char", true},
		{"QUARRY_FAILED", "QUARRY_LOADING, QUARRY_FAILED", true},
		{"int workers", "int threads, workers", true},
		{"char *to", "char *to, int size", true},
		{"reserved[16]", "reserved[24]", true},
		{"(const quarry_options", "(quarry_options", true},
		{"quarry_open", "quarry_start", true},
		{"VERSION 1", "VERSION 2", false},
		{"QUARRY_FAILED", "QUARRY_FAILED, QUARRY_EVICTED", false},
		{"char reserved[16]", "int pinned; char reserved[12]", false},
		{"*options", "*o", false},
		{"float range;", "float range, radius, bias;", false},
	})
}
