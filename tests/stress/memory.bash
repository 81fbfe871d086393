# SPDX-License-Identifier: GPL-2.0
# For scenes: whether the kernel got its memory back.

# The kernel's own caches and tables grow a little with use, whatever the module does.
MARGIN_KIB=2048

# A line for each slab cache and each block from vmalloc: its name or caller, and its KiB.
memory_by_owner() {
	awk 'NR > 2 { print $1, $15 * $6 * 4 }' /proc/slabinfo
	awk '/pages=/ { sub(/[+].*/, "", $3); kib = $0; sub(/.*pages=/, "", kib); print $3, kib * 4 }' \
		/proc/vmallocinfo
}

# In KiB. The percpu allocator never frees its last empty chunk, whose bookkeeping takes 1 MiB on the
# debug kernel. So that is left out. What is allocated from the chunks counts as Percpu.
kernel_memory() {
	echo 3 >/proc/sys/vm/drop_caches
	shrink_slabs
	awk '/^(SUnreclaim|VmallocUsed|Percpu):/ { kib += $2 } /^pcpu_mem_zalloc / { kib -= $2 }
		END { print kib }' /proc/meminfo <(memory_by_owner)
}

# growth_since OWNERS: the owners that have grown most since memory_by_owner printed that.
growth_since() {
	awk '{ kib[$1] += NR == FNR ? -$2 : $2 } END { for (owner in kib) print kib[owner], "KiB", owner }' \
		<(echo "$1") <(memory_by_owner) | sort -rn | sed -n '1,8s/^/grown by /p'
}

module_allocations() {
	grep -c '\[latmon\]' /proc/vmallocinfo || true
}

# A memory cgroup stays for as long as any page is charged to it. latmon holds no reference to those.
dying_cgroups() {
	echo 3 >/proc/sys/vm/drop_caches
	awk '{ count[$1] = $2 } END { print count["nr_dying_descendants"] - count["nr_dying_subsys_memory"] }' \
		/sys/fs/cgroup/cgroup.stat
}

# settle LIMIT COMMAND...: much is freed a grace period or two later. Prints what the command does
# once that is at most LIMIT, or at the last of many looks.
settle() {
	local looks=60 value

	while value=$("${@:2}") && ((value > $1 && --looks)); do
		sleep 1
	done
	echo "$value"
}

# without_leak COMMAND...: the command must leave no more memory in use than it found.
without_leak() {
	local before after allocations owners

	(($(settle 0 dying_cgroups) == 0))
	before=$(kernel_memory)
	owners=$(memory_by_owner)
	allocations=$(module_allocations)
	"$@"
	(($(settle 0 dying_cgroups) == 0))
	(($(settle "$allocations" module_allocations) <= allocations))
	after=$(settle $((before + MARGIN_KIB)) kernel_memory)
	echo "kernel memory: $before KiB before, $after KiB after"
	growth_since "$owners"
	((after <= before + MARGIN_KIB))
}
