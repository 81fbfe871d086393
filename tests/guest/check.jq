# SPDX-License-Identifier: GPL-2.0
# Assertions for check(). Each gives true, or stops with the values that it saw.

def us: . * 1000;
def ms: . * 1000000;

def expect(condition; $wanted): if condition then true else error("\(tojson) is not \($wanted)") end;
def is($value): expect(. == $value; $value | tojson);
def between($low; $high): expect(type == "number" and . >= $low and . <= $high; "in \($low)..\($high)");
def at_least($low): expect(type == "number" and . >= $low; "at least \($low)");
def below($high): expect(type == "number" and . < $high; "below \($high)");
def near($truth; $margin): between($truth - $margin; $truth + $margin);
def mentions($text): expect(contains($text); "text with \($text | tojson)");

# For assertions that allow the kernel only microseconds for its own work. Sanitizers take longer, and
# KASAN can mask interrupts for milliseconds, so under them check() counts these as dropped.
def timing(assertions):
	if $ENV.KERNEL // "" | test("^debug$|-sanitized$") then "timing" else assertions end;
def timed_near($truth; $margin): expect(type == "number"; "a number"), timing(near($truth; $margin));

# The accuracy that latmon promises for a wait: 1% plus 20 microseconds.
def agrees_with($truth): timed_near($truth; $truth / 100 + (20 | us));

# The element of an array that must have exactly one.
def only: if length == 1 then .[0] else error("\(length) items, not one: \(.[:5] | tojson)") end;

# Of the lines of "latmon events --json":
def waits: map(select(.type == "wait"));
def wakeups_of($tid): waits | map(select(.kind == "wakeup" and .tid == $tid));
def longest: max_by(.delay_ns);
def ticks: map(select(.type == "tick"));
# The lines that the last one counts as delivered.
def outliers:
	map(select((.type | IN("wait", "stall", "interruption", "cycle", "tick")) and (.unfinished | not)));

# The waits within the delay that $victim, the report of a latmon-load, saw by its own clock.
def waits_seen_by($victim):
	waits | map(select(.tid == $victim.tid and .time_ns <= $victim.ran_ns and
		.time_ns > $victim.ran_ns - $victim.delay_ns));
def wait_of($victim): waits_seen_by($victim) | only;

# Likewise the stalls, of which a call can have several.
def stalls: map(select(.type == "stall"));
def stalls_seen_by($victim):
	stalls | map(select(.tid == $victim.tid and .time_ns <= $victim.ran_ns and
		.time_ns > $victim.ran_ns - $victim.delay_ns));
def stall_of($victim): stalls_seen_by($victim) | only;
def functions: [.stack[].function] | join(" ");

# Of a wait or a stall:
def adds_up: .delay_ns as $delay | [.causes[].ns] | add | is($delay);
def time_of(condition): [.causes[] | select(condition).ns] | add // 0;
# The accuracy that latmon promises for an explained delay: 2% plus 50 microseconds.
def accounts_for($truth): timed_near($truth; $truth / 50 + (50 | us));
# An IPI that finds a timer 20 microseconds overdue makes that time unknown.
def has_known_causes($delay_ns): adds_up,
	(time_of(.cause == "unknown") | below($delay_ns / 10), timing(is(0)));
def explains($victim): (.delay_ns | accounts_for($victim.delay_ns)), has_known_causes($victim.delay_ns);

# Of the document of "latmon hist --json":
def cpu($number): .per_cpu | map(select(.cpu == $number)) | only;
def wait_count: .wakeup.count + .preempted.count;

# Turns what "cat /dev/latmon" printed into objects like the lines of "latmon events --json".
def records:
	def pair: split("=") | expect(length == 2; "key=value") as $_ | {(.[0]): (.[1] | tonumber? // .)};
	rtrimstr("\n") | split("\n") | map(split(" ") | map(pair) | add);

# Of a profile: its tree's paths as "task;main;leaf", a task's nodes, and a function's self time there.
def paths_of_tree: reduce .tree[] as $node ([];
	. + [(if $node.parent then .[$node.parent] + ";" else "" end) + $node.function]) | .[];
def nodes_of($comm): foreach .tree[] as $node (false;
	if $node.parent then . else $node.function == $comm end; select(.) | $node);
def self_ns($comm; $function): [nodes_of($comm) | select(.function == $function).self_ns] | add // 0;
def share_in($comm; $function): [nodes_of($comm)] |
	(map(select(.function == $function).total_ns) | add // 0) / .[0].total_ns;

# Of the document of "latmon doctor --json", and of one of its findings:
def finding($check): .findings | map(select(.check == $check)) | only;
def problems: [.findings[] | select(.level == "problem").check];
def says($text): "\(.summary) \(.why) \(.remedy)" | mentions($text);

# Of the lines of "latmon cycles --json", and of $loop, the report of a latmon-load:
def loop_of($loop): last.per_task | map(select(.tid == $loop.tid)) | only;
def misses_of($loop): map(select(.type == "cycle" and .tid == $loop.tid));
def counts_cycles_of($loop):
	(loop_of($loop) | ([.comm, .cycles, .missed] | is([.[0], $loop.cycles, $loop.missed])),
		(.cycle.max_ns | accounts_for($loop.worst_ns))),
	(misses_of($loop) | (length | is($loop.missed)), (.[] | adds_up));
