JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 600
CMAKE_FLAGS ?=
SOURCES = $(shell find core hashmap bynet_merge numa traces replay bench tests docs -name '*.cc' -o -name '*.h')
SCRIPTS = $(shell grep -rlE '^#(!/usr/bin/env bash| shellcheck shell)' .ci bench tests)

# $(call configure,FOLDER,CMAKE FLAGS) and $(call build,FOLDER,TARGETS,CMAKE FLAGS)
configure = cmake -S . -B $1 -G Ninja --log-level=WARNING $(CMAKE_FLAGS) $2
build = $(call configure,$1,$3) && cmake --build $1 -j $(JOBS) --target $2
CTEST = ctest -j $(JOBS) --output-on-failure --no-tests=error

.PHONY: all demo install package test bench sanitize fuzz lint format clean
.NOTPARALLEL:

all:
	@.ci/install build
	$(call build,build,all)

demo: all
	build/ampflow demo

# Under sudo it takes the build as it is, since root's files in it would stop the next one.
install: $(if $(and $(SUDO_USER),$(wildcard build/ampflow)),,all)
	@rm -f build/install_manifest.txt
	cmake --install build --prefix $(PREFIX)

package:
	@.ci/install build mpi package
	$(call build,build,package)

test:
	@.ci/install build mpi test
	@$(MAKE) -s node_modules
	$(call build,build,ampflow_tests)
	$(CTEST) --test-dir build

bench:
	@.ci/install build bench
	$(call build,build,ampflow ampflow_bench)
	build/ampflow_bench

# ThreadSanitizer cannot see into TBB's own algorithms, so it runs the mailboxes and the rounds. UBSan's checks of
# pointers double the time to compile, and are left to AddressSanitizer and `make fuzz`.
CHECKED = address,signed-integer-overflow,shift,integer-divide-by-zero,bounds,bool,enum,builtin,nonnull-attribute
SANITIZED = -DCMAKE_CXX_FLAGS_RELEASE='-O1 -g1' -DAMPFLOW_SANITIZE
sanitize:
	@.ci/install build mpi test
	$(call build,build-asan,ampflow_tests,$(SANITIZED)=$(CHECKED))
	$(CTEST) --test-dir build-asan -E 'Seeds/.*/[2-9]|TheDemoHas|Examples.*/recipes'
	$(call build,build-tsan,ampflow_thread_tests,$(SANITIZED)=thread)
	setarch -R build-tsan/ampflow_thread_tests --gtest_filter='Mailbox*:Seeds/*/0'

FUZZED = address,undefined,float-cast-overflow,fuzzer-no-link
fuzz:
	@.ci/install build fuzz
	$(call build,build-fuzz,ampflow_fuzz,-DCMAKE_CXX_COMPILER=clang++-19 $(SANITIZED)=$(FUZZED))
	tests/fuzz/run build-fuzz $(FUZZ_SECONDS)

# It prints only findings. The deprecation is one inside libstdc++'s own stable_sort. Before 22, clang-tidy took six
# times as long.
lint:
	@.ci/install build mpi test bench format lint
	@$(MAKE) -s node_modules
	@npm run --silent lint
	@shellcheck $(SCRIPTS)
	@clang-format-19 --dry-run -Werror $(SOURCES)
	@$(call configure,build) >/dev/null
	@printf '%s\n' $(filter %.cc,$(SOURCES)) | xargs -P $(JOBS) -n 1 clang-tidy-22 -p build --quiet \
	  --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-deprecated-declarations \
	  --extra-arg=-fno-caret-diagnostics

format:
	@.ci/install format
	@$(MAKE) -s node_modules
	@clang-format-19 -i $(SOURCES)
	@npm run --silent format

# The tools that check the pages. The build fetches what they embed by itself.
node_modules: package.json package-lock.json
	npm ci --ignore-scripts --prefer-offline --loglevel=error
	@touch $@

clean:
	rm -rf build build-asan build-tsan build-fuzz node_modules
