# make            build build/reprise; installs nothing
# make setup      install the Debian packages that are missing
# make replay     replay corpus/ on the first GPU, else on cpu
# make test       run every test
# make sanitize   the same under AddressSanitizer and UndefinedBehaviorSanitizer
# make fuzz       a short seeded run of each parser under libFuzzer; see docs/development.md
# make lint       check format, lint, types and circles; `make format` applies the format
# make rocm-test  compile for AMD's GPUs with the HIP of ROCM_PATH, and check what is assumed of it
# make rocm7      the same and more under ROCm 7, which it sets up in build/rocm7/
# make bench      time the product beside plain baselines; docs/performance.md has figures
# make bundle     build/bundle/, which runs on a Linux host without the build's packages
# make install    under PREFIX and DESTDIR; `make uninstall` takes it out; see docs/install.md
# make dist       build/reprise-VERSION.tar.gz, of the last commit
# make deb        build/reprise_VERSION_ARCH.deb

BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3
BENCH_PYTHON ?= python3
CUDA_PATH ?= /usr/local/cuda
CUDA_INCLUDE ?= $(CUDA_PATH)/include
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

VERSION := $(shell sed -n 's/.* REPRISE_VERSION "\(.*\)"/\1/p' include/reprise/version.h)
# From release 6, msgpack-c has its full name.
MSGPACK := $(shell pkg-config --exists msgpack-c 2>/dev/null && echo msgpack-c || echo msgpack)
PACKAGES = $(MSGPACK) libzstd libcrypto yaml-0.1 jansson mpfr libelf libdw libseccomp
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wformat=2 -Wno-format-nonliteral
# Generated inputs must be the same bits everywhere, so no contraction.
LANGUAGE = -std=c11 -D_GNU_SOURCE -ffp-contract=off -pthread -Isrc -Iinclude -I.
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(shell pkg-config --cflags $(PACKAGES)) $(CPPFLAGS) \
	$(CFLAGS) -MMD -MP
# Only kernels call plain_accesses.c, so the linker must be asked for it.
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -liberty -pthread -lm -ldl \
	-Wl,--dynamic-list=src/target/host/check/exports.list,--undefined=rp_kernel_read1
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

find = $(sort $(shell find $(1) -type f -name '$(2)' 2>/dev/null))
SOURCES := $(filter-out src/api/% src/cli/main.c src/inject/%,$(call find,src,*.c))
EMBEDDED_FILES := $(call find,kernels src/report/page src/cli/manual,*) \
	$(wildcard src/inject/torch/*.py src/inject/torch/*.cpp) src/inject/labels/labels.h
TEST_SOURCES := $(call find,tests,test_*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o $(BUILD)/injected.o
SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(call find,tests/support,*.c))
BENCHMARKS := $(patsubst %.c,$(BUILD)/%,$(call find,tools/bench,*.c))
API_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(call find,src/api,*.c) src/base/process.c)
TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%)

.PHONY: all setup replay test unit-test command-test sanitize lint format bench bundle clean
.PHONY: rocm-test rocm7 circles fuzz install uninstall dist deb
.DELETE_ON_ERROR:
.SECONDARY:

MANUALS := $(addprefix $(BUILD)/reprise.,man bash zsh)
all: $(BUILD)/reprise $(BUILD)/libreprise.so.$(VERSION) $(MANUALS)

setup:
	tools/setup.sh $(if $(filter test sanitize fuzz lint format bench,$(MAKECMDGOALS)),--develop)

# With `make -j setup test`, nothing is compiled until the packages are there.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

$(BUILD)/%.o: %.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/tests/%.o: LANGUAGE += -Itests
# The loops over tensors are written for the vectoriser.
$(BUILD)/src/compare/%.o $(BUILD)/src/tensor/%.o: COMPILE += -ftree-vectorize -fno-math-errno

$(BUILD)/embedded.c: tools/embed.sh $(EMBEDDED_FILES) $(shell find kernels -type d)
	@mkdir -p $(@D)
	tools/embed.sh $(EMBEDDED_FILES) > $@

$(BUILD)/embedded.o: $(BUILD)/embedded.c | $(AFTER_SETUP)
	$(COMPILE) -c $< -o $@

# The libraries that `record` puts into an application, and carries inside the command. The one for
# CUDA is empty where no toolkit of release 12.4 or later is found, unless CUDA_INCLUDE asks for it.
INJECT_BASE := $(addprefix src/base/,arena.c error.c cleanup.c file.c interrupt.c loaded.c \
		memory.c parallel.c process.c text.c) src/library/libraries.c
INJECT := $(wildcard src/inject/*.c) $(INJECT_BASE)
CUPTI := $(and $(shell grep -ls cuFuncGetParamInfo $(CUDA_INCLUDE)/cuda.h), \
	$(firstword $(wildcard $(CUDA_INCLUDE)/cupti.h $(CUDA_PATH)/extras/CUPTI/include/cupti.h)))
CUDA_HEADERS := $(if $(CUPTI),-isystem $(dir $(CUPTI)) -isystem $(CUDA_INCLUDE))
ifeq ($(CUPTI)$(filter file,$(origin CUDA_INCLUDE)),)
$(error CUDA_INCLUDE is '$(CUDA_INCLUDE)', which lacks cuda.h 12.4 or later, or cupti.h)
endif
# They register exit handlers, and so must stay loaded.
INJECT_LINKING = -Wl,-z,defs,-z,nodelete
injected = $(patsubst %.c,$(BUILD)/inject/%.o,$(INJECT) $(call find,src/inject/$(1),*.c))
preloaded = $(patsubst %.c,$(BUILD)/inject/%.o,$(INJECT_BASE) $(call find,src/inject/$(1),*.c))

$(BUILD)/inject/%.o: %.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(filter-out -fsanitize=%,$(COMPILE)) $(CUDA_HEADERS) -fPIC -fvisibility=hidden -c $< -o $@

# Its dlsym must jump to the C library's, whatever CFLAGS are.
$(BUILD)/inject/src/inject/hip/lookups.o: COMPILE += -O2 -foptimize-sibling-calls

$(BUILD)/inject/hip.so: $(call injected,hip)
$(BUILD)/inject/cuda.so: $(if $(CUPTI),$(call injected,cuda))
$(BUILD)/inject/collectives.so: $(call preloaded,collectives)
$(BUILD)/inject/labels.so: $(call preloaded,labels) \
	$(patsubst %.c,$(BUILD)/inject/%.o,$(wildcard src/library/*.c))
$(BUILD)/inject/%.so:
	@mkdir -p $(@D)
	$(if $^,$(CC) -shared $(INJECT_LINKING) $(LDFLAGS) $^ -pthread -ldl -o $@,touch $@)

$(BUILD)/injected.o: src/capture/injected.S \
		$(patsubst %,$(BUILD)/inject/%.so,hip cuda collectives labels)
	$(CC) -DHIP='"$(word 2,$^)"' -DCUDA='"$(word 3,$^)"' -DCOLLECTIVES='"$(word 4,$^)"' \
		-DLABELS='"$(word 5,$^)"' -c $< -o $@

$(BUILD)/libreprise.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/reprise: $(BUILD)/src/cli/main.o $(BUILD)/libreprise.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(API_OBJECTS): COMPILE += -fPIC

$(BUILD)/libreprise.so.$(VERSION): $(API_OBJECTS) src/api/exports.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(basename $(basename $(@F))) \
		-Wl,--version-script,src/api/exports.map $(API_OBJECTS) \
		$(shell pkg-config --libs jansson) -pthread -ldl -o $@

$(MANUALS): $(BUILD)/reprise.%: $(BUILD)/reprise
	$< --internal-manual $* > $@

$(TESTS): $(BUILD)/%: $(BUILD)/%.o $(SUPPORT) $(BUILD)/libreprise.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -lcmocka -o $@

$(BUILD)/tools/bench/%.o: COMPILE += -O3

$(BENCHMARKS): $(BUILD)/%: $(BUILD)/%.o $(BUILD)/libreprise.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

bench: export XDG_CACHE_HOME = $(abspath $(BUILD))/cache
bench: $(BENCHMARKS) $(BUILD)/reprise
	@set -e; for program in $(filter-out %/bare_loop,$(BENCHMARKS)); do $$program; done
	$(PYTHON) tools/bench/replay.py $(BUILD)/reprise $(BENCH_FLAGS)
	$(BENCH_PYTHON) tools/bench/capture.py $(BUILD)/reprise
	$(BENCH_PYTHON) tools/bench/calls.py $(BUILD)/reprise
	$(BENCH_PYTHON) tools/bench/against.py $(BUILD)/reprise
	$(BENCH_PYTHON) tools/bench/libraries.py $(BUILD)/reprise
	$(BENCH_PYTHON) tools/bench/soak.py $(BUILD)/reprise
	$(PYTHON) tools/bench/hunt.py $(BUILD)/reprise

replay: $(BUILD)/reprise
	$(BUILD)/reprise replay corpus

test: unit-test command-test

unit-test: $(TESTS)
	@printf '%s\n' $(TESTS) | XDG_CACHE_HOME=$(abspath $(BUILD))/cache xargs -P $(JOBS) -n 1 \
		sh -c '$$0 > $$0.log 2>&1; status=$$?; cat $$0.log; exit $$status'

command-test: all
	REPRISE=$(abspath $(BUILD))/reprise $(PYTHON) -m pytest -q -n $(JOBS) $(PYTEST_FLAGS)

# One process for each architecture, since hiprtc uses one core.
ARCHITECTURES ?= gfx942
ROCM_TESTS = tests/inject tests/library tests/target/gpu/test_symbols.py tests/ops/test_vendor_symbols.py

rocm-test: all $(BUILD)/tests/target/gpu/test_compiler
	@printf '%s\n' $(ARCHITECTURES) | XDG_CACHE_HOME=$(abspath $(BUILD))/cache xargs -P $(JOBS) -n 1 \
		sh -c '$$0 $$1 > $$0.$$1.log 2>&1; status=$$?; echo $$1; cat $$0.$$1.log; exit $$status' \
		$(BUILD)/tests/target/gpu/test_compiler
	REPRISE=$(abspath $(BUILD))/reprise REPRISE_TEST_ARCHITECTURES='$(ARCHITECTURES)' \
		$(PYTHON) -m pytest -q -n $(JOBS) $(ROCM_TESTS) $(PYTEST_FLAGS)

rocm7:
	tools/rocm7.sh $(BUILD)/rocm7/root make -j$(JOBS) BUILD=$(BUILD)/rocm7/build JOBS=$(JOBS) \
		ARCHITECTURES='gfx942 gfx950 gfx1100 gfx1201' \
		PYTEST_FLAGS='$(patsubst %,tests/capture/test_%.py,capture finding_hip amd_memory hipblas)' \
		rocm-test

# The command's tests reuse the kernels that `make test` compiled. The cache's own tests do not.
sanitize: export REPRISE_TEST_CACHE = $(abspath $(BUILD))/cache
sanitize: | $(AFTER_SETUP)
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(CFLAGS) -O1 $(SANITIZERS)' \
		PYTEST_FLAGS='-m "not once"' test

# Only the parsers are built again, with clang; the library supplies whatever else they call.
FUZZED := $(call find,tests/fuzz src/base src/program src/archive src/target/source \
		src/align src/result src/collect src/report,*.c) \
	$(filter-out %oracle.c,$(call find,src/ops,*.c)) src/tensor/npy.c src/tensor/type.c \
	src/target/gpu/image.c src/bisect/stack/stacks_file.c src/bisect/reduce/standalone.c \
	src/capture/spool.c src/capture/calls.c src/capture/tensors.c
FUZZ_CFLAGS ?= -O0
FUZZ_FLAGS ?= -seed=1 -runs=1000
FUZZ_TARGETS ?= $$($(BUILD)/fuzz/fuzzer)

$(BUILD)/fuzz/%.o: %.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@clang $(LANGUAGE) -Itests $(WARNINGS) -gline-tables-only $(FUZZ_CFLAGS) $(SANITIZERS) \
		-D__SANITIZE_ADDRESS__ -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(BUILD)/fuzz/fuzzer: $(FUZZED:%.c=$(BUILD)/fuzz/%.o) $(BUILD)/libreprise.a
	@clang $(SANITIZERS) -fsanitize=fuzzer -Wl,--wrap=rp_digest_recipes $^ $(LIBRARIES) -o $@

fuzz: $(BUILD)/fuzz/fuzzer
	@printf '%s\n' $(FUZZ_TARGETS) | xargs -P $(JOBS) -I @ tests/fuzz/run.sh $< @ $(FUZZ_FLAGS)

circles: $(OBJECTS) $(call injected,hip) $(if $(CUPTI),$(call injected,cuda))
	@tools/check_circles.sh $(OBJECTS)
	@tools/check_circles.sh $(call injected,hip)
	@$(if $(CUPTI),tools/check_circles.sh $(call injected,cuda))

lint: circles | $(AFTER_SETUP)
	JOBS=$(JOBS) PYTHON=$(PYTHON) CUPTI=$(CUPTI) \
		tools/lint.sh $(LANGUAGE) $(WARNINGS) -Itests $(CUDA_HEADERS)

format: | $(AFTER_SETUP)
	tools/lint.sh --format

bundle: $(BUILD)/reprise
	tools/bundle.sh $(BUILD)/reprise $(BUILD)/bundle

install: all
install uninstall:
	DESTDIR="$(DESTDIR)" BINDIR="$(BINDIR)" LIBDIR="$(LIBDIR)" INCLUDEDIR="$(INCLUDEDIR)" \
		DATADIR="$(DATADIR)" tools/install.sh $@ $(BUILD) $(VERSION)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=reprise-$(VERSION)/ -o $(BUILD)/reprise-$(VERSION).tar.gz HEAD

deb: all
	rm -rf $(BUILD)/debian
	$(MAKE) install DESTDIR=$(BUILD)/debian/reprise PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	tools/deb.sh $(VERSION) $(BUILD)

clean:
	rm -rf $(BUILD)

-include $(call find,$(BUILD)/src $(BUILD)/inject $(BUILD)/tests $(BUILD)/tools $(BUILD)/fuzz,*.d)
