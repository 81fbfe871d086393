# SPDX-License-Identifier: GPL-2.0
# The host's side of a guest test. A test plays a scene in a guest of its own, then checks the files
# that the scene wrote, which are in the current directory by then.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export KERNEL=${KERNEL:-6.12}

# guest [OPTION]... <<'EOF': play the scene on standard input, with the functions of scene.bash.
# The options are those of tests/vm/run, and the clock is icount unless they say otherwise.
guest() {
	local scene

	scene=$(cat)
	# kmemleak finds nothing until it is told to scan, and doubles the time that a fork takes.
	[[ $KERNEL != debug || $scene == *scan_for_leaks* ]] || set -- --append kmemleak=off "$@"
	cd "$BATS_TEST_TMPDIR" || return
	"$ROOT/tests/vm/run" --kernel "$KERNEL" --clock icount --out . "$@" -- \
		bash -c ". tests/guest/scene.bash; ${PREEMPT:+preempt_model $PREEMPT;} $scene"
}

needs_mount_disk() {
	[[ $KERNEL != 5.10 ]] || skip "its null_blk takes memory_backed only through configfs"
}

# report FILE [OPTION]...: run "latmon report" here, on a capture that the scene wrote.
report() {
	"$(cd "$ROOT" && realpath "${BUILD:-build}")/latmon" report "$@"
}

# check EXPRESSION: a jq expression must give true, and nothing else. In it, $NAME is the document
# in NAME.json, the array of the lines' objects in NAME.jsonl, or the text of NAME.txt, and the
# functions of check.jq and trace.jq are defined.
check() {
	local file name bindings='' inputs=() verdict

	for file in *.*; do
		name=${file%.*}
		[[ -e $file && $1 =~ [$]"$name"([^[:alnum:]_]|$) ]] || continue
		case $file in
		*.json | *.jsonl) inputs+=(--slurpfile "$name" "$file") ;;
		*.txt) inputs+=(--rawfile "$name" "$file") ;;
		esac
		[[ $file != *.json ]] || bindings+="(\$$name | only) as \$$name | "
	done
	if verdict=$(jq -nc -L "$ROOT/tests/guest" "${inputs[@]}" "include \"check\"; include \"trace\"; $bindings $1") &&
		! grep -qvxE 'true|"timing"' <<<"$verdict"; then
		[[ $verdict != *timing* ]] || echo "# timing check dropped" >&3
		return
	fi
	echo "check gave [${verdict//$'\n'/ }]: $1" >&2
	return 1
}
