/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rings' protocols under weak memory, for spin. Each scenario is two CPUs' accesses, with
 * every load demanding the value that it would see in an outcome that must never happen. Accesses
 * take effect in any order, except as barriers or a shared address order them. Dependencies earn
 * nothing, which is weaker than any CPU; a store reaches both CPUs at once, as on x86 and arm64.
 *
 * The search tries each scenario with every barrier in place, and then with each one removed. It
 * prints the name of the removed barrier, or NOTHING, whenever the bad outcome is reached.
 */
mtype = { NOTHING, HEAD_RELEASE, HEAD_ACQUIRE, TAIL_RELEASE, TAIL_ACQUIRE, ENTER_FENCE,
	  LEAVE_RELEASE, FREEZE_FENCE, WAIT_ACQUIRE, THAW_RELEASE, STATE_ACQUIRE, NOTIFY_FENCE,
	  ARM_FENCE };

#define ARMED  0
#define FIRED  1
#define FROZEN 2

mtype removed;
byte data, head, tail, read_seq, state, waiting;
bool done[8];

#define AFTER(step, barrier)		(done[step] || removed == barrier)
#define LOAD(step, order, seen)		:: d_step { !done[step] && (order) && (seen) -> done[step] = 1 }
#define STORE(step, order, at, value)	:: d_step { !done[step] && (order) -> at = value; done[step] = 1 }
#define FOUR_DONE			(done[0] && done[1] && done[2] && done[3])

/* The reader sees the head move, but not the record. */
inline publish()
{
	do
	STORE(0, true, data, 1)
	STORE(1, AFTER(0, HEAD_RELEASE), head, 1)
	LOAD(2, true, head == 1)
	LOAD(3, AFTER(2, HEAD_ACQUIRE), data == 0)
	:: FOUR_DONE -> break
	od
}

/* The reader of an old record sees the one that replaces it. */
inline reuse()
{
	do
	LOAD(0, true, data == 1)
	STORE(1, AFTER(0, TAIL_RELEASE), tail, 1)
	LOAD(2, true, tail == 1)
	STORE(3, AFTER(2, TAIL_ACQUIRE), data, 1)
	:: FOUR_DONE -> break
	od
}

/* A writer finds the ring armed and overwrites it after the reader has begun. */
inline freeze()
{
	do
	STORE(0, true, read_seq, 1)
	LOAD(1, AFTER(0, ENTER_FENCE), state == ARMED)
	STORE(2, AFTER(0, ENTER_FENCE) && AFTER(1, STATE_ACQUIRE), data, 1)
	STORE(3, done[0] && AFTER(1, LEAVE_RELEASE) && AFTER(2, LEAVE_RELEASE), read_seq, 2)
	STORE(4, true, state, FROZEN)
	LOAD(5, AFTER(4, FREEZE_FENCE), read_seq % 2 == 0)
	LOAD(6, AFTER(4, FREEZE_FENCE) && AFTER(5, WAIT_ACQUIRE), data == 0)
	:: FOUR_DONE && done[4] && done[5] && done[6] -> break
	od
}

/* The reader of a frozen ring sees what is written after the thaw. */
inline thaw()
{
	state = FROZEN;
	do
	LOAD(0, true, data == 1)
	STORE(1, AFTER(0, THAW_RELEASE), state, ARMED)
	LOAD(2, true, state == ARMED)
	STORE(3, AFTER(2, STATE_ACQUIRE), data, 1)
	:: FOUR_DONE -> break
	od
}

/* The writer sees nobody waiting, and the reader goes to sleep on a fired trigger or a record. */
inline wake()
{
	do
	STORE(0, true, state, FIRED)
	LOAD(1, AFTER(0, NOTIFY_FENCE), !waiting)
	STORE(2, true, waiting, 1)
	LOAD(3, AFTER(2, ARM_FENCE), state == ARMED)
	:: FOUR_DONE -> break
	od
}

#define CHOICE(barrier)	 :: removed = barrier
#define VERDICT(barrier) :: removed == barrier -> c_code { puts("broken without " #barrier); }
#define EACH(do_with)                                                                            \
	do_with(NOTHING) do_with(HEAD_RELEASE) do_with(HEAD_ACQUIRE) do_with(TAIL_RELEASE)       \
	do_with(TAIL_ACQUIRE) do_with(ENTER_FENCE) do_with(LEAVE_RELEASE) do_with(FREEZE_FENCE)  \
	do_with(WAIT_ACQUIRE) do_with(THAW_RELEASE) do_with(STATE_ACQUIRE) do_with(NOTIFY_FENCE) \
	do_with(ARM_FENCE)

init {
	if
	EACH(CHOICE)
	fi;
	if
	:: publish()
	:: reuse()
	:: freeze()
	:: thaw()
	:: wake()
	fi;
	if
	EACH(VERDICT)
	fi
}
