/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's primitives that kmod/core/ uses, for building it on the host. */
#ifndef LATMON_TESTS_KERNEL_ENV_H
#define LATMON_TESTS_KERNEL_ENV_H

#include <assert.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/cdefs.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;
#define atomic_t int

#define NSEC_PER_SEC 1000000000ULL

#define __aligned(bytes) __attribute__((aligned(bytes)))
#define noinline	 __attribute__((__noinline__))
#define likely(x)	 __builtin_expect(!!(x), 1)
#define unlikely(x)	 __builtin_expect(!!(x), 0)

#undef static_assert
#define static_assert(condition) _Static_assert(condition, #condition)

#define OPTIMIZER_HIDE_VAR(var) __asm__("" : "+r"(var))

#define min(a, b)	  ((a) < (b) ? (a) : (b))
#define max(a, b)	  ((a) > (b) ? (a) : (b))
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))

#define swap(a, b)                               \
	do {                                     \
		const typeof(a) __swapped = (a); \
                                                 \
		(a) = (b);                       \
		(b) = __swapped;                 \
	} while (0)

#define round_down(x, power) ((x) & ~((typeof(x))(power)-1))
#define round_up(x, power)   round_down((x) + (power)-1, power)

static inline void memset64(u64 *words, u64 value, size_t count)
{
	while (count--)
		words[count] = value;
}

static inline void cond_resched(void)
{
}

static inline unsigned long __fls(u64 word)
{
	return 63 - __builtin_clzll(word);
}

#define READ_ONCE(x)		      __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value)	      __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define smp_load_acquire(ptr)	      __atomic_load_n(ptr, __ATOMIC_ACQUIRE)
#define smp_store_release(ptr, value) __atomic_store_n(ptr, value, __ATOMIC_RELEASE)
#define smp_rmb()		      __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define smp_wmb()		      __atomic_thread_fence(__ATOMIC_RELEASE)
#define cmpxchg(ptr, old, value)      __sync_val_compare_and_swap(ptr, old, value)

#endif /* LATMON_TESTS_KERNEL_ENV_H */
