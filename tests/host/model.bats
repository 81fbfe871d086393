#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The model of the rings' barriers in tests/model, and the code that it stands for.

ROOT=$BATS_TEST_DIRNAME/../..

# Each barrier of the model: its file, its function, and what that must contain.
BARRIERS='ARM_FENCE kmod/monitor/output.c latmon_notify_arm smp_mb()
ENTER_FENCE kmod/trace/cpu.h latmon_read_lock smp_store_mb(cpu->read_seq
FREEZE_FENCE kmod/trace/cpu.c latmon_synchronize_cpu smp_mb()
HEAD_ACQUIRE user/source/module/rings.c begin_drain head, __ATOMIC_ACQUIRE
HEAD_RELEASE kmod/core/ring.h latmon_ring_publish smp_store_release(&ring->header->head
LEAVE_RELEASE kmod/trace/cpu.h latmon_read_unlock smp_store_release(&cpu->read_seq
NOTIFY_FENCE kmod/monitor/output.c latmon_notify_record smp_mb()
STATE_ACQUIRE kmod/core/ring.c trigger_state smp_load_acquire(ring->until_ns
TAIL_ACQUIRE kmod/core/ring.h latmon_ring_tail smp_load_acquire(&ring->reader->tail
TAIL_RELEASE user/source/module/rings.c consume ring->tail, __ATOMIC_RELEASE
THAW_RELEASE kmod/monitor/trigger.c latmon_trigger_thaw smp_store_release(&trigger->until_ns
WAIT_ACQUIRE kmod/trace/cpu.c latmon_synchronize_cpu smp_cond_load_acquire(read_seq'

@test "the protocols hold with all their barriers, and break without any one" {
	cd "$BATS_TEST_TMPDIR"
	spin -a "$ROOT/tests/model/ring.pml"
	gcc -w -DSAFETY -o pan pan.c
	# A search that cannot reach the bad outcome ends blocked, which -E says is no error.
	./pan -E -w16 >verdicts
	grep -q 'errors: 0' verdicts
	sed -n 's/^broken without //p' verdicts | sort -u | diff <(cut -d' ' -f1 <<<"$BARRIERS" | sort) -
}

@test "each barrier of the model is in the code" {
	while read -r name file function text; do
		[[ $(sed -n "/^[a-z].*[ *]$function(.*)\$/,/^}/p" "$ROOT/$file") == *"$text"* ]] && continue
		echo "$name: $function() in $file lacks $text" >&2
		return 1
	done <<<"$BARRIERS"
}
