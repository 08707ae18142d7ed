package names

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyJoinedErrorsMakeLines(t *testing.T) {
	inner := errors.Join(errors.New("a\nb"), fmt.Errorf("c\r: %w", errors.New("\x9b\u202e")))
	err := errors.Join(fmt.Errorf("d\n: %w (e\n)", inner), fmt.Errorf("%w: %w", errors.New("f"), Lines("g\nh\a")))
	require.Equal(t, `d\n: a\nb`+"\n"+`c\r: \x9b\u202e (e\n)`+"\nf: g\n"+`h\a`, Message(err))
}

func TestScreenKeepsTheLayout(t *testing.T) {
	require.Equal(t, "é\uFFFD\t\n"+`\x1b\xff`, Screen("é\uFFFD\t\n\x1b\xff"))
}
