package farm

import (
	"fmt"
	"strings"
)

// A serverLog keeps what an operator must act on. It drops all that the server says about
// one connection, since that can quote what the client sent.
type serverLog struct {
	warn  func(error)
	fatal chan error
}

func (l *serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf("the farm cannot start: %s", fmt.Sprintf(format, args...)):
	default:
	}
}

func (l *serverLog) Errorf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if l.warn != nil && !strings.Contains(text, "cid:") {
		l.warn(fmt.Errorf("server: %s", text))
	}
}

func (*serverLog) Warnf(string, ...any)   {}
func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}
