// Package cli is the quarry command line. Each command has a file of its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/version"
	"github.com/quarry/quarry/loaders"
)

// The exit statuses.
const (
	done     = 0
	failed   = 1
	badUsage = 2
)

// A Program is the command line with its surroundings.
type Program struct {
	Stdin          io.Reader // for the console
	Stdout, Stderr io.Writer // for results, and for messages
	Terminal       bool      // whether Stderr is one, and so is shown progress

	Registry *asset.Registry // nil for the built-in types
	Loaders  loaders.Set     // beyond the built-in ones

	Cache      func() (string, error) // finds the cache's folder; nil for no cache
	Executable string                 // a program that calls Main likewise; "" to convert in this process
}

type commands struct {
	JSON    bool             `name:"json" help:"Print the result as one JSON value."`
	Version kong.VersionFlag `help:"Print the version."`

	Build  buildCommand  `cmd:"" help:"Cook files or folders, and all that they refer to, into a pak."`
	Check  checkCommand  `cmd:"" help:"Validate sources as build does, without keeping a pak."`
	Cache  cacheCommand  `cmd:"" help:"Show or prune the cache of converted sources."`
	Run    runCommand    `cmd:"" help:"Mount, stream and update scenes without a display, and report."`
	Ls     lsCommand     `cmd:"" help:"List the assets of a pak."`
	Info   infoCommand   `cmd:"" help:"Show one asset, or a pak and its scene tree."`
	Export exportCommand `cmd:"" help:"Write an asset in a format that other programs read."`
	Verify verifyCommand `cmd:"" help:"Check every byte, reference and rule of a pak."`
	Fmt    fmtCommand    `cmd:"" help:"Rewrite Quarry's text files in canonical form."`

	Why      whyCommand      `cmd:"" help:"Show the chains of references that bring an asset into a pak."`
	Diff     diffCommand     `cmd:"" help:"Show what was added, removed, changed and renamed between two paks."`
	Scan     scanCommand     `cmd:"" help:"Find the sources in a folder by type, and the unused ones."`
	Mv       mvCommand       `cmd:"" help:"Rename a source or a folder, keeping IDs and references."`
	Manifest manifestCommand `cmd:"" help:"Write or verify a SHA-256 manifest of a source tree."`

	Watch watchCommand `cmd:"" help:"Keep a project cooked, and the games and tools that follow it current."`

	Console consoleCommand `cmd:"" help:"Examine and steer a live database, at a prompt or from a pipe."`
	Inspect inspectCommand `cmd:"" help:"Show a live database as a web page."`

	Farm   farmCommand   `cmd:"" help:"Serve a build farm: a shared cache and a queue of conversions."`
	Worker workerCommand `cmd:"" help:"Join a build farm, and convert for its builds."`

	Calibrate calibrateCommand `cmd:"" help:"Measure this machine, and write a profile of what it can afford."`

	Completion completionCommand `cmd:"" help:"Print the script that completes quarry's command lines in a shell."`
}

// An invocation is what a command is given.
type invocation struct {
	Program
	ctx      context.Context
	json     bool
	progress *progress
}

// A usageError blames the command line, and not the input.
type usageError struct{ error }

// Main runs p on the arguments, streams and signals of the process, and returns its
// exit status. A first interrupt cancels the command, and a second ends the process.
func Main(p Program) int {
	if len(os.Args) == 2 && os.Args[1] == childArgument {
		return serveParent(p)
	}
	p.Cache = cook.UserCache
	p.Executable, _ = os.Executable() // without it, conversions run here
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	p.Stdin, p.Stdout, p.Stderr, p.Terminal = os.Stdin, os.Stdout, os.Stderr, term.IsTerminal(int(os.Stderr.Fd()))
	return p.Run(ctx, os.Args[1:])
}

// Run carries out one command line, given without the program's name, and returns
// its exit status: 0 if done, 1 for bad input or a failure, 2 for bad usage.
func (p Program) Run(ctx context.Context, args []string) int {
	if len(args) > 0 && args[0] == completeArgument {
		return p.answerShell(args[1:])
	}
	if len(args) > 0 && (args[0] == "help" || args[0] == "version") { // as git and go take them
		args = append(slices.Clone(args[1:]), "--"+args[0])
	}
	var line commands
	answered := false // by --help or --version
	command, err := p.parser(&line, func(int) { answered = true }).Parse(args)
	if answered {
		return done
	}
	in := &invocation{Program: p, ctx: ctx, json: line.JSON}
	if err != nil {
		err = usageError{masked{err}}
	} else {
		err = in.run(command)
	}
	switch {
	case err == nil:
		return done
	case errors.As(err, new(usageError)):
		in.say("quarry: ", err)
		fmt.Fprintf(p.Stderr, "Run \"quarry %s--help\" for usage and examples.\n", commandName(command, err))
		return badUsage
	case ctx.Err() != nil:
		in.say("quarry: ", errors.New("interrupted"))
	default:
		in.say("", err)
	}
	return failed
}

// parser returns a parser that fills in line, and calls exit once it has printed the help or the version.
func (p Program) parser(line *commands, exit func(int)) *kong.Kong {
	return kong.Must(line,
		kong.Name("quarry"), kong.Description("Quarry cooks assets into paks, and runs, inspects and exports them."),
		kong.Vars{"version": version.String()}, kong.Writers(p.Stdout, p.Stderr), kong.Exit(exit),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.KindMapper(reflect.String, kong.MapperFunc(verbatim)))
}

func (in *invocation) run(command *kong.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("quarry: internal error, please report it: %v", cause)
		}
	}()
	in.progress = startProgress(in.Program, command.Selected().Name)
	defer in.progress.stop()
	return command.Run(in)
}

// commandName returns the command that a usage error concerns, and a space; or nothing.
func commandName(command *kong.Context, err error) string {
	if parseErr, ok := errors.AsType[*kong.ParseError](err); ok {
		command = parseErr.Context
	}
	if command == nil || command.Selected() == nil {
		return ""
	}
	return command.Selected().Name + " "
}

func (e usageError) Unwrap() error { return e.error }

// verbatim takes an argument as it is. Kong's own way would alter a path that is not UTF-8.
func verbatim(c *kong.DecodeContext, target reflect.Value) error {
	token, err := c.Scan.PopValue("string")
	if err == nil {
		target.SetString(token.String())
	}
	return err
}
