#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The sanitizers must be on, and what they find must fail the run.

load ../guest/guest

# finds BUG REGEX: BUG is a number of enum bug in the test module.
finds() {
	[[ $KERNEL == debug || $KERNEL == *-sanitized ]] || skip "this kernel has no sanitizers"
	run -125 guest --cpus 1 <<<"load_test_module; echo $1 >/sys/kernel/debug/latmon_test/bug"
	[[ $output == *"the kernel reported trouble"* && $output =~ $2 ]]
}

@test "a write after kfree() fails the run" {
	finds 0 'Poison overwritten|KASAN: slab-use-after-free'
}

@test "a write past the end of kmalloc()'s memory fails the run" {
	finds 1 'Redzone overwritten|KASAN: slab-out-of-bounds'
}

@test "a write after vfree() fails the run" {
	finds 2 'unable to handle page fault|KASAN: vmalloc-out-of-bounds'
}

@test "an index past an array's end fails the run, though it stays in its structure" {
	finds 3 'invalid opcode|UBSAN: array-index-out-of-bounds'
}
