# SPDX-License-Identifier: GPL-2.0
# What a profile with unwound stacks adds to a shell's loop, which has no frame pointers. The tools
# share its CPU, so their own work counts. perf leaves the unwinding for its report.
# shellcheck disable=SC2154 # quietest() sets $cost

shell_loop() {
	# shellcheck disable=SC2016 # that shell expands them
	taskset -c 0 bash -c 'f() { ((n++)); }; start_us=${EPOCHREALTIME/./}
		while ((n < 100000)); do f; done; echo 1 $((1000 * (${EPOCHREALTIME/./} - start_us)))'
}

# Each file's symbols and rules are read once, which is no cost of a sample.
measure_again() {
	quietest shell_loop
	sleep 3
	quietest shell_loop
}

# stacks_row LABEL FILE COMMAND...
stacks_row() {
	local samples

	launch out is_polling "${@:3}"
	measure_again
	stop_tools
	samples=$((cost / 1000000))
	printf '%-50s %12d %8d\n' "$1" $(((cost - bare) / samples)) \
		$(($(stat -c %s "$2") / (2 * RUNS * samples)))
	rm "$2"
}

printf '%-50s %12s %8s\n' 'Added for each sample, at 1 kHz' "$UNIT" bytes
measure_again
bare=$cost
stacks_row 'perf record --call-graph dwarf' perf.data \
	perf record -N -B -C 0 -e cpu-clock -F 1000 --call-graph dwarf -o perf.data
stacks_row 'latmon record --samples' stacks.latmon latmon record --samples -C 0 -o stacks.latmon
