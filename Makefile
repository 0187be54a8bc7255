JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
SOURCES = $(shell find core hashmap bynet_merge numa traces replay bench tests -name '*.cc' -o -name '*.h')

# $(call build,FOLDER,TARGETS,CMAKE FLAGS)
build = cmake -S . -B $1 -G Ninja --log-level=WARNING $(CMAKE_FLAGS) $3 && cmake --build $1 -j $(JOBS) --target $2

.PHONY: all demo test bench sanitize lint format clean

all:
	@.ci/install build
	$(call build,build,ampflow)

demo: all
	build/ampflow demo

test:
	@.ci/install build test
	@$(MAKE) -s node_modules
	$(call build,build,ampflow_tests)
	ctest --test-dir build -j $(JOBS) --output-on-failure --no-tests=error

bench:
	@.ci/install build test
	$(call build,build,ampflow ampflow_bench)
	build/ampflow_bench

# ThreadSanitizer cannot see into TBB's own algorithms, so it runs the mailboxes and the rounds.
SANITIZED = -DCMAKE_CXX_FLAGS_RELEASE='-O1 -g1' -DAMPFLOW_SANITIZE
sanitize:
	@.ci/install build test
	$(call build,build-asan,ampflow_tests,$(SANITIZED)='address$(comma)undefined')
	ctest --test-dir build-asan -j $(JOBS) --output-on-failure --no-tests=error -E 'Seeds/.*/[2-9]|TheTpumpTable|TheDemoHas'
	$(call build,build-tsan,ampflow_thread_tests,$(SANITIZED)=thread)
	setarch -R build-tsan/ampflow_thread_tests --gtest_filter='Mailbox*:Seeds/*/0'
comma := ,

# The deprecation is one inside libstdc++'s own stable_sort. Before 22, clang-tidy took six times as long.
lint:
	@.ci/install build test lint
	@$(MAKE) -s node_modules
	npm run --silent lint
	cmake -S . -B build -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
	@clang-format-19 --dry-run -Werror $(SOURCES)
	@printf '%s\n' $(filter %.cc,$(SOURCES)) | xargs -P $(JOBS) -n 1 clang-tidy-22 -p build --quiet \
	  --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-deprecated-declarations \
	  --extra-arg=-fno-caret-diagnostics

format:
	@.ci/install lint
	@$(MAKE) -s node_modules
	@clang-format-19 -i $(SOURCES)
	@npm run --silent format

# The tools that check the pages. The build fetches what they embed by itself.
node_modules: package.json package-lock.json
	npm ci --ignore-scripts --prefer-offline --loglevel=error
	@touch $@

clean:
	rm -rf build build-asan build-tsan node_modules
