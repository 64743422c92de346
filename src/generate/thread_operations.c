/* What threads do together: shuffles, votes and atomics. */
#include "generate/operation.h"

#define A (x->a)
#define B (x->b)
#define C (x->c)

static uint64_t lanes_with(const rp_gen_operands *x, uint64_t value)
{
    uint64_t mask = 0;
    for (unsigned lane = 0; lane < RP_GEN_WARP; lane++)
        mask |= (uint64_t)(x->warp[lane] == value) << lane;
    return mask;
}

static uint64_t add(const rp_gen_operands *x, uint64_t a, uint64_t b)
{
    (void)x;
    return a + b;
}

static uint64_t reduce(const rp_gen_operands *x,
                       uint64_t (*join)(const rp_gen_operands *, uint64_t, uint64_t))
{
    uint64_t result = x->warp[0];
    for (unsigned lane = 1; lane < RP_GEN_WARP; lane++)
        result = join(x, result, x->warp[lane]);
    return result;
}

/* Its own value, for a lane outside the warp. */
static uint64_t from_lane(const rp_gen_operands *x, uint64_t lane)
{
    return lane < RP_GEN_WARP ? x->warp[lane] : A;
}

#define SHUFFLED (RP_GEN_WIDE | RP_GEN_FLOATS)
#define WORD RP_GEN_TYPE(U32)
#define UNSIGNED (WORD | RP_GEN_TYPE(U64))
#define CELLS (RP_GEN_WORDS | RP_GEN_TYPE(U64))

// clang-format off
#define COLLECTIVES(X) \
    X(shuffle, "shuffle", "TTu", SHUFFLED, 0, "__shfl_sync(~0u, $a, $b & 31)", from_lane(x, B & 31)) \
    X(shuffle_in_eight, "shuffle", "TTu", SHUFFLED, 0, "__shfl_sync(~0u, $a, $b & 7, 8)", \
      from_lane(x, (x->lane & ~7U) | (B & 7))) \
    X(shuffle_xor, "shuffle", "TTu", SHUFFLED, 0, "__shfl_xor_sync(~0u, $a, $b & 31)", \
      from_lane(x, x->lane ^ (B & 31))) \
    X(shuffle_up, "shuffle", "TTu", SHUFFLED, 0, "__shfl_up_sync(~0u, $a, $b & 31)", \
      from_lane(x, x->lane - (B & 31))) \
    X(shuffle_down, "shuffle", "TTu", SHUFFLED, 0, "__shfl_down_sync(~0u, $a, $b & 31)", \
      from_lane(x, x->lane + (B & 31))) \
    X(ballot, "vote", "ub", 0, 0, "__ballot_sync(~0u, $a)", lanes_with(x, 1)) \
    X(any, "vote", "bb", 0, 0, "__any_sync(~0u, $a)", lanes_with(x, 1) != 0) \
    X(all, "vote", "bb", 0, 0, "__all_sync(~0u, $a)", lanes_with(x, 0) == 0) \
    X(match, "match", "uT", RP_GEN_WIDE, 0, "__match_any_sync(~0u, $a)", lanes_with(x, A)) \
    X(warp_sum, "reduce", "TT", WORD, 0, "__reduce_add_sync(~0u, $a)", reduce(x, add)) \
    X(warp_min, "reduce", "TT", RP_GEN_WORDS, 0, "__reduce_min_sync(~0u, $a)", \
      reduce(x, rp_gen_least)) \
    X(warp_max, "reduce", "TT", RP_GEN_WORDS, 0, "__reduce_max_sync(~0u, $a)", \
      reduce(x, rp_gen_most))

#define UNORDERED(X) \
    X(add, "atomic", "TTT", UNSIGNED, 0, "atomicAdd($a, $b)", A + B) \
    X(subtract, "atomic", "TTT", WORD, 0, "atomicSub($a, $b)", A - B) \
    X(and, "atomic", "TTT", CELLS, 0, "atomicAnd($a, $b)", A & B) \
    X(or, "atomic", "TTT", CELLS, 0, "atomicOr($a, $b)", A | B) \
    X(xor, "atomic", "TTT", CELLS, 0, "atomicXor($a, $b)", A ^ B) \
    X(min, "atomic", "TTT", CELLS, 0, "atomicMin($a, $b)", rp_gen_least(x, A, B)) \
    X(max, "atomic", "TTT", CELLS, 0, "atomicMax($a, $b)", rp_gen_most(x, A, B))

#define ORDERED(X) \
    X(exchange, "atomic", "TTT", CELLS, 0, "atomicExch($a, $b)", B) \
    X(swap, "atomic", "TTTT", CELLS, 0, "atomicCAS($a, $b, $c)", A == B ? C : A) \
    X(increment, "atomic", "TTT", WORD, 0, "atomicInc($a, $b)", A >= B ? 0 : A + 1) \
    X(decrement, "atomic", "TTT", WORD, 0, "atomicDec($a, $b)", A == 0 || A > B ? B : A - 1)
// clang-format on

COLLECTIVES(RP_GEN_FUNCTION)
UNORDERED(RP_GEN_FUNCTION)
ORDERED(RP_GEN_FUNCTION)
RP_GEN_TABLE(rp_gen_collectives, COLLECTIVES)
RP_GEN_TABLE(rp_gen_unordered_atomics, UNORDERED)
RP_GEN_TABLE(rp_gen_ordered_atomics, ORDERED)
