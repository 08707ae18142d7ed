# build, demo and test need only Go. docs/development.md lists what the rest need.

.PHONY: build view lib addon dist demo test bench peers generate lint clean

# Property tests draw the same cases on every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

# The commit goes into quarry --version whenever git can tell it.
STAMP = -buildvcs=$(shell git status >/dev/null 2>&1 && echo auto || echo false)

build:
	go build $(STAMP) -o bin/quarry ./cmd/quarry

view:
	go build -tags gl -o bin/quarry-view ./cmd/quarry-view

# The C library: docs/c.md. GOOS, GOARCH and CC choose another system, and LIB another folder.
LIB ?= bin/lib
API = $(shell sed -n 's/^.define QUARRY_API_VERSION //p' internal/capi/quarry.h)
SYSTEM = $(or $(GOOS),$(shell go env GOOS))
GO_LIB = CGO_ENABLED=1 go build -trimpath
WRITE_PC = sed -e 's|@NAME@|$(1)|' -e 's|@VERSION@|$(API)|' -e 's|@LIBS@|$(2)|' \
	cmd/libquarry/quarry.pc.in >'$(LIB)/lib/pkgconfig/$(1).pc'

SHARED.linux = libquarry.so.1
LINK.linux = -Wl,-soname,libquarry.so.1 '-Wl,--version-script=$(CURDIR)/cmd/libquarry/exports.map'
ALIAS.linux = ln -sf libquarry.so.1 '$(LIB)/lib/libquarry.so'
NEEDS.linux = -pthread

SHARED.darwin = libquarry.1.dylib
LINK.darwin = -Wl,-install_name,@rpath/libquarry.1.dylib,-exported_symbol,_quarry_*
ALIAS.darwin = ln -sf libquarry.1.dylib '$(LIB)/lib/libquarry.dylib'
NEEDS.darwin = -framework CoreFoundation

SHARED.windows = quarry.dll
LINK.windows = -static-libgcc '-Wl,--out-implib,$(abspath $(LIB))/lib/libquarry.dll.a'

lib:
	mkdir -p '$(LIB)/include' '$(LIB)/lib/pkgconfig'
	$(GO_LIB) -buildmode=c-archive -o '$(LIB)/lib/libquarry.a' ./cmd/libquarry
	$(GO_LIB) -buildmode=c-shared -o '$(LIB)/lib/$(SHARED.$(SYSTEM))' \
		-ldflags="-w -extldflags \"$(LINK.$(SYSTEM))\"" ./cmd/libquarry
	$(ALIAS.$(SYSTEM))
	cp internal/capi/quarry.h '$(LIB)/include'
	$(call WRITE_PC,quarry,-L$${libdir} -lquarry)
	$(call WRITE_PC,quarry-static,$${libdir}/libquarry.a $(NEEDS.$(SYSTEM)))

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
