# SPDX-License-Identifier: GPL-2.0
# Other rule files add cmocka programs to UNIT_TESTS, and helpers to TEST_PROGRAMS. Those in
# $(BUILD)/tests are on a guest's PATH.

# Names from tests/vm/kernels.txt. NAME:MODEL is that kernel with another preemption model.
KERNELS ?= 6.12
# These run only the guest tests that are tagged "core".
CORE_KERNELS ?=
TESTS ?= $(UNIT_TESTS) $(wildcard tests/host/*.bats tests/guest/*.bats)

ARM64_PROGRAMS := user $(addprefix $(BUILD)/arm64/tests/,latmon-load latmon-subject frameless abi-pending)

bats_files = $(filter %.bats,$(TESTS))
guest_tests = $(filter-out tests/host/%,$(bats_files))
guest_kernels = $(if $(guest_tests),$(sort $(foreach kernel,$(KERNELS) $(CORE_KERNELS), \
	$(firstword $(subst :, ,$(kernel))))))
needs_arm64 = $(filter %-arm64,$(guest_kernels))

.PHONY: test test-all test-debug

# The build is a make of its own, because it can only ask pkg-config once the packages are there.
test:
	@scripts/deps unit $(bats_files) $(if $(needs_arm64),arm64) $(filter debug,$(guest_kernels))
	@$(MAKE) -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) user $(TEST_PROGRAMS) \
		$(filter-out %.bats,$(TESTS))
	@$(if $(needs_arm64),BUILD=$(BUILD) tests/vm/arm64 WERROR=$(WERROR) $(ARM64_PROGRAMS))
	@$(foreach kernel,$(guest_kernels), \
		BUILD=$(BUILD) tests/vm/module $(kernel) $(if $(WERROR),W=1 KCFLAGS=-Werror) &&) true
	@BUILD=$(BUILD) KERNELS='$(KERNELS)' CORE_KERNELS='$(CORE_KERNELS)' tests/run $(TESTS)

test-all:
	@$(MAKE) -s test WERROR=1 KERNELS='5.10 6.1 6.1-rt 6.12 6.12-rt 7.3' \
		CORE_KERNELS='6.12:none 6.12:full 6.12-arm64' \
		TESTS='$(TESTS) $(wildcard tests/machines/*.bats)'

# The stress goes first, since it takes longest.
test-debug:
	@PROGRESS_FD=7 $(MAKE) -s test WERROR=1 KERNELS=debug \
		TESTS='$(wildcard tests/stress/*.bats tests/debug/*.bats tests/guest/*.bats)' 7>&1
