# build, demo and test need only Go. docs/development.md lists what the rest need.

.PHONY: build view demo test bench peers generate lint clean

# Property tests draw the same cases on every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

build:
	go build -o bin/quarry ./cmd/quarry

view:
	go build -tags gl -o bin/quarry-view ./cmd/quarry-view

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

lint: bin/golangci-lint
	go vet -tags gl,peers ./...
	bin/golangci-lint run --build-tags gl,peers ./...
	bin/golangci-lint run --build-tags purego ./internal/kernel/...
	cd internal/kernel/gen && ../../../bin/golangci-lint run ./...
	ruff check .
	ruff format --check .
	for script in $$(git ls-files '*.py'); do mypy $$script || exit; done

bin/golangci-lint: tools/go.mod
	go build -C tools -o ../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

clean:
	rm -rf bin
