/* The instructions that are known. A form has these parts, in which commas separate choices:
 *
 * opcodes
 * types       in their order.
 * modifiers   groups, of which each gives one modifier, in any order. The function gets them,
 * except from a group that starts with ! or ~. One that starts with ? or ~ may be left out.
 * operands    = for a result; a number or * (as .v2 or .x4 says) for a list in braces; then the
 * kind: T, U        of the first or second type       W   twice as wide as T b, h, r, l  8, 16, 32,
 * 64 bits                f   a float         p   a predicate a           an address, as the
 * modifiers say  s   in shared       g   in global memory and then + if a wider register will do, |
 * if a predicate may follow as a second result, ? if it may be left out. "c" and "=c" are the
 * carry; "policy" goes with a cache hint. function    of kernels/ptx/, if it is not named as the
 * opcode.
 */
#include "target/source/ptx/ptx.h"

#define SIGNED "s16,s32,s64"
#define UNSIGNED "u16,u32,u64"
#define INTEGER SIGNED "," UNSIGNED
#define ANY_INTEGER "s8,u8," INTEGER
#define LONG_INTEGER "s32,s64,u32,u64"
#define BITS "b16,b32,b64"
#define SCALAR BITS "," INTEGER ",f32,f64"
#define HALF "f16,f16x2"
#define BFLOAT "bf16,bf16x2"
#define NARROW HALF "," BFLOAT
#define REAL "f16,bf16,f32,f64"
#define BYTE_PAIR "e4m3x2,e5m2x2"
#define ROUNDED "rn,rz,rm,rp"
#define WHOLE "rni,rzi,rmi,rpi"
#define ORDERED "eq,ne,lt,le,gt,ge"
#define FLOAT_TESTS ORDERED ",equ,neu,ltu,leu,gtu,geu,num,nan ?ftz"

// clang-format off
static const rp_ptx_form INTEGERS[] = {
    {"mov", SCALAR ",pred", "", "=T T", NULL},
    {"mov", "b16", "", "=T 2b", "pack"},
    {"mov", "b32", "", "=T 4b", "pack"},
    {"mov", "b32", "", "=T 2h", "pack"},
    {"mov", "b64", "", "=T 4h", "pack"},
    {"mov", "b64", "", "=T 2r", "pack"},
    {"mov", "b16", "", "=2b T", "halves"},
    {"mov", "b32", "", "=4b T", "quarters"},
    {"mov", "b32", "", "=2h T", "halves"},
    {"mov", "b64", "", "=4h T", "quarters"},
    {"mov", "b64", "", "=2r T", "halves"},
    {"selp", SCALAR, "", "=T T T p", NULL},
    {"add,sub,div,rem,min,max", INTEGER, "", "=T T T", NULL},
    {"add,sub", "s32", "sat", "=T T T", NULL},
    {"add,sub", LONG_INTEGER, "cc", "=T T T =c", NULL},
    {"addc,subc", LONG_INTEGER, "?cc", "=T T T c", NULL},
    {"mul", INTEGER, "lo,hi", "=T T T", NULL},
    {"mad", INTEGER, "lo,hi", "=T T T T", NULL},
    {"mad", LONG_INTEGER, "lo,hi cc", "=T T T T =c", NULL},
    {"madc", LONG_INTEGER, "lo,hi ?cc", "=T T T T c", NULL},
    {"mul", "s16,s32,u16,u32", "!wide", "=W T T", "mad_wide"},
    {"mad", "s16,s32,u16,u32", "!wide", "=W T T W", "mad_wide"},
    {"mul24", "s32,u32", "lo,hi", "=T T T", NULL},
    {"sad", INTEGER, "", "=T T T T", NULL},
    {"abs,neg", SIGNED, "", "=T T", NULL},
    {"dp4a", "s32,u32 s32,u32", "", "=r r r r", NULL},
    {"dp2a", "s32,u32 s32,u32", "lo,hi", "=r r r r", NULL},
    {"and", BITS ",pred", "", "=T T T", "bit_and"},
    {"or", BITS ",pred", "", "=T T T", "bit_or"},
    {"xor", BITS ",pred", "", "=T T T", "bit_xor"},
    {"not", BITS ",pred", "", "=T T", "bit_not"},
    {"cnot", BITS, "", "=T T", NULL},
    {"lop3", "b32", "", "=T T T T b", NULL},
    {"shl", BITS, "", "=T T r", NULL},
    {"shr", BITS "," INTEGER, "", "=T T r", NULL},
    {"shf", "b32", "l,r clamp,wrap", "=T T T r", NULL},
    {"prmt", "b32", "?f4e,b4e,rc8,ecl,ecr,rc16", "=T T T T", NULL},
    {"popc,clz", "b32,b64", "", "=r T", NULL},
    {"brev", "b32,b64", "", "=T T", NULL},
    {"bfind", LONG_INTEGER, "?shiftamt", "=r T", NULL},
    {"bfe", LONG_INTEGER, "", "=T T r r", NULL},
    {"bfi", "b32,b64", "", "=T T T r r", NULL},
    {"bmsk", "b32", "clamp,wrap", "=T r r", NULL},
    {"setp", BITS, "eq,ne", "=p| T T", NULL},
    {"setp", INTEGER, ORDERED, "=p| T T", NULL},
    {"setp", UNSIGNED, "lo,ls,hi,hs", "=p| T T", NULL},
    {"setp", BITS, "eq,ne and,or,xor", "=p| T T p", NULL},
    {"setp", INTEGER, ORDERED " and,or,xor", "=p| T T p", NULL},
    {"set", "u32,s32,f32 " INTEGER, ORDERED, "=T U U", NULL},
    {"cvt", ANY_INTEGER " " ANY_INTEGER, "?sat", "=T+ U+", "cvt_integer"},
    {"cvt", "s16,u16 s32", "!pack !sat", "=r U U", "cvt_pack"},
    {"cvt", "s8,u8 s32 b32", "!pack !sat", "=r U U r", "cvt_pack"},
};

/* With one of the roundings that follow. */
#define ROUNDED_FORMS(rounding) \
    {"add,sub,mul", "f32,f32x2", "?" rounding " ?ftz ?sat", "=T T T", NULL}, \
    {"add,sub,mul", "f64", "?" rounding, "=T T T", NULL}, \
    {"fma,mad", "f32,f32x2", rounding " ?ftz ?sat", "=T T T T", "fma"}, \
    {"fma,mad", "f64", rounding, "=T T T T", "fma"}, \
    {"add", "f32 f16,bf16", "?" rounding " ?sat", "=T U T", "add_mixed"}, \
    {"sub", "f32 f16,bf16", "?" rounding " ?sat", "=T U T", "sub_mixed"}, \
    {"fma", "f32 f16,bf16", rounding " ?sat", "=T U U T", "fma_mixed"}, \
    {"div", "f32,f64", rounding " ?ftz", "=T T T", NULL}, \
    {"rcp,sqrt", "f32,f64", rounding " ?ftz", "=T T", NULL}

static const rp_ptx_form FLOATS[] = {
    ROUNDED_FORMS("rn"),
    {"add,sub,mul", HALF, "?rn ?ftz ?sat", "=T T T", NULL},
    {"add,sub,mul", BFLOAT, "?rn", "=T T T", NULL},
    {"fma", HALF, "rn ?ftz ?sat,relu", "=T T T T", NULL},
    {"fma", BFLOAT, "rn ?relu", "=T T T T", NULL},
    {"abs,neg", "f32,f64," NARROW, "?ftz", "=T T", NULL},
    {"min,max", "f32,f64," NARROW, "?ftz ?NaN", "=T T T", NULL},
    {"min,max", "f32," NARROW, "?ftz ?NaN xorsign !abs", "=T T T", NULL},
    {"copysign", "f32,f64", "", "=T T T", NULL},
    {"testp", "f32,f64", "finite,infinite,number,notanumber,normal,subnormal", "=p T", NULL},
    {"div", "f32", "approx,full ?ftz", "=T T T", NULL},
    {"rcp,sqrt,rsqrt,sin,cos,lg2", "f32", "approx ?ftz", "=T T", NULL},
    {"ex2", "f32," NARROW, "approx ?ftz", "=T T", NULL},
    {"tanh", "f32," NARROW, "approx", "=T T", NULL},
    {"setp", REAL, FLOAT_TESTS, "=p| T T", NULL},
    {"setp", REAL, FLOAT_TESTS " and,or,xor", "=p| T T p", NULL},
    {"set", "u32,s32,f32 f32,f64", FLOAT_TESTS, "=T U U", NULL},
    {"set", "u32,s32,f16x2 f16x2", FLOAT_TESTS, "=T U U", "set_each"},
    {"set", "u32,s32,bf16x2 bf16x2", FLOAT_TESTS, "=T U U", "set_each"},
    {"cvt", ANY_INTEGER " " REAL, WHOLE " ?ftz ~sat", "=T+ U+", "cvt_to_integer"},
    {"cvt", "f16,bf16,f32 " ANY_INTEGER, ROUNDED " ~ftz ?sat", "=T+ U+", "cvt_from_integer"},
    {"cvt", "f64 " ANY_INTEGER, "rn ?sat", "=T+ U+", "cvt_from_integer"},
    {"cvt", REAL " " REAL, "?" ROUNDED "," WHOLE " ?ftz ?sat,relu ?satfinite", "=T+ U+", NULL},
    {"cvt", "f16x2,bf16x2 f32", "rn,rz ?relu ?satfinite", "=T U U", "cvt_two"},
    {"cvt", BYTE_PAIR " f32", "rn satfinite ?relu", "=T U U", "cvt_two"},
    {"cvt", BYTE_PAIR " f16x2", "rn satfinite ?relu", "=T U", "cvt_each"},
    {"cvt", "f16x2 " BYTE_PAIR, "rn ?relu", "=T U", "cvt_each"},
    {"cvt", "tf32 f32", "rna,rn,rz", "=T U", "cvt_to_tf32"},
};

static const rp_ptx_form DIRECTED_FLOATS[] = {ROUNDED_FORMS("rz,rm,rp")};

#define STORED "b8,u8,s8," SCALAR
#define SHARED "shared,shared::cta,shared::cluster"
#define SPACE " ~global," SHARED
#define SCOPE "cta,cluster,gpu,sys"
#define PREFETCH " ~L2::64B,L2::128B,L2::256B"
#define HINTS \
    " ~L1::evict_normal,L1::evict_unchanged,L1::evict_first,L1::evict_last,L1::no_allocate" \
    " ~L2::evict_normal,L2::evict_first,L2::evict_last ~L2::cache_hint"
#define VECTOR " ?v2,v4,v8"
#define ATOMIC " ?relaxed,acquire,release,acq_rel ?" SCOPE SPACE " ~L2::cache_hint"
#define ATOMIC_FORMS(types, modifiers) \
    {"atom", types, modifiers ATOMIC, "=*T a *T policy", "atom"}, \
    {"red", types, modifiers ATOMIC, "a *T policy", "atom"}

static const rp_ptx_form MEMORY[] = {
    {"ld,ldu", STORED, "~weak ?ca,cg,cs,lu,cv ?nc" SPACE VECTOR HINTS PREFETCH, "=*T+ a policy", "ld"},
    {"ld", STORED, "!volatile" SPACE VECTOR PREFETCH, "=*T+ a", NULL},
    {"ld", STORED, "relaxed,acquire " SCOPE SPACE VECTOR HINTS PREFETCH, "=*T+ a policy", "ld_atomic"},
    {"st", STORED, "~weak ~wb,cg,cs,wt" SPACE VECTOR HINTS, "a *T+ policy", NULL},
    {"st", STORED, "!volatile" SPACE VECTOR, "a *T+", NULL},
    {"st", STORED, "relaxed,release " SCOPE SPACE VECTOR HINTS, "a *T+ policy", "st_atomic"},
    ATOMIC_FORMS("b32,b64", "and,or,xor,exch"),
    ATOMIC_FORMS(LONG_INTEGER, "add,min,max"),
    ATOMIC_FORMS("u32", "inc,dec"),
    ATOMIC_FORMS("f32,f64", "add" VECTOR),
    ATOMIC_FORMS(NARROW, "add !noftz" VECTOR),
    {"atom", BITS, "!cas" ATOMIC, "=T a T T", "atom_cas"},
    {"fence", "", "~sc,acq_rel,acquire,release " SCOPE, "", NULL},
    {"membar", "", "cta,gl,sys", "", "fence"},
    {"cvta", "u64", "!global ~to", "=T T", "mov"},
    {"cvta", "u64", "!shared,shared::cta ?to", "=T T", "cvta_shared"},
    {"isspacep", "", "!shared,shared::cta", "=p l", "isspacep_shared"},
    {"bar", "", "!sync ~cta", "r", "bar_sync"},
    {"barrier", "", "!sync ~cta ?aligned", "r", "barrier_sync"},
    {"bar", "", "!warp !sync", "r", "bar_warp_sync"},
    {"nanosleep", "u32", "", "T", NULL},
    {"trap", "", "", "", NULL},
    /* These change only the speed, or concern hardware that works alongside the threads. */
    {"prefetch,prefetchu", "", "~global !L1,L2,L2::evict_last,L2::evict_normal", "a", "ignore"},
    {"createpolicy", "b64", "!fractional" HINTS " ~L2::evict_unchanged", "=T f?", "any_policy"},
    {"griddepcontrol", "", "!wait,launch_dependents", "", "ignore"},
    {"setmaxnreg", "u32", "!inc,dec !sync !aligned", "T", "ignore"},
    {"fence", "", "!proxy !async" SPACE, "", "ignore"},
    {"fence", "", "!mbarrier_init !release !cluster", "", "ignore"},
};

#define COPY "!async ca,cg !shared,shared::cta !global ~L2::cache_hint" PREFETCH

static const rp_ptx_form COPIES[] = {
    {"cp", "", COPY, "s g r policy", "cp_async"},
    {"cp", "", COPY, "s g r r policy", "cp_async"},
    {"cp", "", COPY, "s g r p policy", "cp_async"},
    {"cp", "", "!async !commit_group", "", "cp_async_commit"},
    {"cp", "", "!async !wait_group", "r", "cp_async_wait"},
    {"cp", "", "!async !wait_all", "", "cp_async_wait_all"},
};

#define BARRIER " ~" SHARED
#define BARRIER_SCOPE " ~cta,cluster" BARRIER

static const rp_ptx_form BARRIERS[] = {
    {"bar,barrier", "", "sync,arrive ~cta ~aligned", "r r", "bar_counted"},
    {"mbarrier", "b64", "!init" BARRIER, "a r", "mbarrier_init"},
    {"mbarrier", "b64", "!inval" BARRIER, "a", "mbarrier_inval"},
    {"mbarrier", "b64", "arrive,arrive_drop ?expect_tx ?release,relaxed" BARRIER_SCOPE, "=T a r?", "mbarrier_arrive"},
    {"mbarrier", "b64", "!expect_tx ~relaxed" BARRIER_SCOPE, "a r", "mbarrier_expect"},
    {"mbarrier", "b64", "!test_wait,try_wait ?acquire,relaxed" BARRIER_SCOPE, "=p a l r?", "mbarrier_test"},
    {"mbarrier", "b64", "!test_wait,try_wait parity ?acquire,relaxed" BARRIER_SCOPE, "=p a r r?", "mbarrier_test"},
    {"cp", "b64", "!async !mbarrier !arrive ?noinc" BARRIER, "a", "cp_async_arrive"},
    {"cp", "", "!async !bulk !shared::cta,shared::cluster !global !mbarrier::complete_tx::bytes ~L2::cache_hint",
     "s g r s policy", "cp_async_bulk"},
};

#define MATRIX "!sync !aligned !m8n8"
#define PRODUCT(shape) "!sync !aligned !row !col !" shape
#define BYTES "s32 s8,u8 s8,u8 s32"
#define NIBBLES "s32 s4,u4 s4,u4 s32"

static const rp_ptx_form WARPS[] = {
    {"shfl", "b32", "!sync up,down,bfly,idx", "=T| T r r r", NULL},
    {"vote", "pred", "!sync all,any,uni", "=p p r", NULL},
    {"vote", "b32", "!sync ballot", "=r p r", NULL},
    {"redux", "s32,u32", "!sync add,min,max", "=T T r", NULL},
    {"redux", "b32", "!sync and,or,xor", "=T T r", NULL},
    {"elect", "", "!sync", "=r| r", NULL},
    /* The host looks for this name, to follow the lanes' paths. */
    {"activemask", "b32", "", "=T", "__activemask"},
    {"ldmatrix", "b16", MATRIX " x1,x2,x4 ?trans ~shared,shared::cta", "=*r a", NULL},
    {"stmatrix", "b16", MATRIX " x1,x2,x4 ?trans ~shared,shared::cta", "a *r", NULL},
    {"movmatrix", "b16", MATRIX " !trans", "=r r", NULL},
    {"mma", "f32 f16 f16 f32", PRODUCT("m16n8k8"), "=4f 2r 1r 4f", NULL},
    {"mma", "f32 f16 f16 f32", PRODUCT("m16n8k16"), "=4f 4r 2r 4f", NULL},
    {"mma", "f16 f16 f16 f16", PRODUCT("m16n8k8"), "=2r 2r 1r 2r", NULL},
    {"mma", "f16 f16 f16 f16", PRODUCT("m16n8k16"), "=2r 4r 2r 2r", NULL},
    {"mma", "f32 bf16 bf16 f32", PRODUCT("m16n8k8"), "=4f 2r 1r 4f", NULL},
    {"mma", "f32 bf16 bf16 f32", PRODUCT("m16n8k16"), "=4f 4r 2r 4f", NULL},
    {"mma", "f32 tf32 tf32 f32", PRODUCT("m16n8k4"), "=4f 2r 1r 4f", NULL},
    {"mma", "f32 tf32 tf32 f32", PRODUCT("m16n8k8"), "=4f 4r 2r 4f", NULL},
    {"mma", "f32 e4m3,e5m2 e4m3,e5m2 f32", PRODUCT("m16n8k32"), "=4f 4r 2r 4f", NULL},
    {"mma", "f64 f64 f64 f64", PRODUCT("m8n8k4") " ~rn", "=2T 1T 1T 2T", NULL},
    {"mma", BYTES, PRODUCT("m8n8k16") " ?satfinite", "=2r 1r 1r 2r", NULL},
    {"mma", BYTES, PRODUCT("m16n8k16") " ?satfinite", "=4r 2r 1r 4r", NULL},
    {"mma", BYTES, PRODUCT("m16n8k32") " ?satfinite", "=4r 4r 2r 4r", NULL},
    {"mma", NIBBLES, PRODUCT("m8n8k32") " ?satfinite", "=2r 1r 1r 2r", NULL},
    {"mma", NIBBLES, PRODUCT("m16n8k32") " ?satfinite", "=4r 2r 1r 4r", NULL},
    {"mma", NIBBLES, PRODUCT("m16n8k64") " ?satfinite", "=4r 4r 2r 4r", NULL},
};
// clang-format on

const rp_ptx_form_group rp_ptx_forms[] = {
    {"ptx::integers", false, INTEGERS, RP_COUNT(INTEGERS)},
    {"ptx::floats", false, FLOATS, RP_COUNT(FLOATS)},
    {"ptx::floats", true, DIRECTED_FLOATS, RP_COUNT(DIRECTED_FLOATS)},
    {"ptx::memory", false, MEMORY, RP_COUNT(MEMORY)},
    {"ptx::copies", false, COPIES, RP_COUNT(COPIES)},
    {"ptx::barriers", true, BARRIERS, RP_COUNT(BARRIERS)},
    {"ptx::warps", true, WARPS, RP_COUNT(WARPS)},
    {0},
};

unsigned rp_ptx_type_bits(const char *name)
{
    static const struct {
        unsigned bits;
        const char *names;
    } types[] = {
        {1, "pred"},
        {4, "s4 u4"},
        {8, "b8 u8 s8 e4m3 e5m2"},
        {16, "b16 u16 s16 f16 bf16 e4m3x2 e5m2x2"},
        {32, "b32 u32 s32 f32 tf32 f16x2 bf16x2"},
        {64, "b64 u64 s64 f64 f32x2"},
    };
    for (size_t i = 0; i < RP_COUNT(types); i++)
        if (rp_is_listed(name, types[i].names)) return types[i].bits;
    return 0;
}
