// SPDX-License-Identifier: GPL-2.0
/* The path of a wait across CPUs. */
#include "wait.h"

#define MAX_AFTER_NS ((1ULL << 47) - 1)

/* Once the list is full, each move replaces the last, so that the final leg is always known. */
void latmon_wait_move(struct latmon_slot *slot, u64 now, u32 from_cpu, bool maybe_throttled)
{
	const u64 start_ns = latmon_wait_start(slot);
	struct latmon_move *move;

	if (!start_ns)
		return;
	if (slot->move_count <= LATMON_MOVES)
		slot->move_count++;
	move = &slot->moves[min_t(unsigned int, slot->move_count, LATMON_MOVES) - 1];
	move->after_ns = min_t(u64, latmon_elapsed(start_ns, now), MAX_AFTER_NS);
	move->from_cpu = from_cpu;
	move->maybe_throttled = maybe_throttled;
}

/* Splits a wait that ended on @cpu into legs, oldest first, and returns how many. */
unsigned int latmon_wait_legs(const struct latmon_slot *slot, u64 start_ns, u64 end_ns, u32 cpu,
			      struct latmon_leg legs[LATMON_MAX_LEGS])
{
	const unsigned int moves = min_t(unsigned int, slot->move_count, LATMON_MOVES);
	unsigned int i;

	legs[0].start_ns = start_ns;
	for (i = 0; i < moves; i++) {
		const u64 moved_ns = start_ns + slot->moves[i].after_ns;

		legs[i].cpu = slot->moves[i].from_cpu;
		legs[i + 1].start_ns = min(max(moved_ns, legs[i].start_ns), end_ns);
	}
	if (slot->move_count > LATMON_MOVES)
		legs[moves - 1].cpu = LATMON_NONE;
	legs[moves].cpu = moves && slot->moves[moves - 1].maybe_throttled ? LATMON_NONE : cpu;
	return moves + 1;
}
