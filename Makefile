# build, demo and test need only Go. docs/development.md lists what the rest need.

.PHONY: build view addon dist demo test bench peers generate lint clean

# Property tests draw the same cases on every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

# The commit goes into quarry --version whenever git can tell it.
STAMP = -buildvcs=$(shell git status >/dev/null 2>&1 && echo auto || echo false)

build:
	go build $(STAMP) -o bin/quarry ./cmd/quarry

view:
	go build -tags gl -o bin/quarry-view ./cmd/quarry-view

addon:
	mkdir -p bin
	go run ./blender/internal/pack bin/quarry-blender.zip

# Release archives: docs/installing.md. SYSTEMS, such as linux/amd64, chooses some of the six.
dist:
	go run ./internal/dist $(SYSTEMS)

demo: build
	bin/quarry build testdata/demo/level.glb -o bin/demo.pak
	bin/quarry run bin/demo.pak

test:
	go test ./...

bench:
	go test -run '^$$' -bench . ./bench/...

peers:
	go build -tags peers -o bin/peers ./bench/peers

generate:
	go generate ./...

lint:
	go vet -tags gl,peers ./...
	golangci-lint run --build-tags gl,peers ./...
	golangci-lint run --build-tags purego ./internal/kernel/...
	cd internal/kernel/gen && golangci-lint run ./...
	ruff check .
	ruff format --check .
	mypy $$(git ls-files '*.py')

clean:
	rm -rf bin
