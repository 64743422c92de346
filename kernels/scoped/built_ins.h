/* The compilers' atomic built-ins. Where a compiler lacks one, or the host's would not be seen as
 * an atomic, src/target/source/features/instructions.c puts "rp" before its name. */
#pragma once

// clang-format off
#define RP_BUILT_IN template <class T, class V = reprise::scoped::plain<T>> __device__ inline
#define RP_OPERAND reprise::scoped::plain<T>

/* `last` declares the parameter for the scope, and `among` gives that scope's number. */
#define RP_BUILT_IN_UPDATE(name, operation, last, among) \
    RP_BUILT_IN V name(T *at, RP_OPERAND value, int how, last) \
    { return reprise::scoped::operation((V *)at, value, how, among); }
#define RP_BUILT_IN_BASICS(prefix, n, last, among) \
    RP_BUILT_IN V prefix##load##n(T *at, int how, last) { return reprise::scoped::load((V *)at, how, among); } \
    RP_BUILT_IN void prefix##store##n(T *at, RP_OPERAND value, int how, last) \
    { reprise::scoped::store((V *)at, value, how, among); } \
    RP_BUILT_IN_UPDATE(prefix##exchange##n, exchange, last, among) \
    RP_BUILT_IN_UPDATE(prefix##fetch_add, fetch_add, last, among) \
    RP_BUILT_IN_UPDATE(prefix##fetch_sub, fetch_sub, last, among) \
    RP_BUILT_IN_UPDATE(prefix##fetch_and, fetch_and, last, among) \
    RP_BUILT_IN_UPDATE(prefix##fetch_or, fetch_or, last, among) \
    RP_BUILT_IN_UPDATE(prefix##fetch_xor, fetch_xor, last, among) \
    RP_BUILT_IN_UPDATE(prefix##fetch_min, fetch_min, last, among) \
    RP_BUILT_IN_UPDATE(prefix##fetch_max, fetch_max, last, among)

#define RP_HIP_COMPARISON(name) \
    RP_BUILT_IN bool name(T *at, RP_OPERAND *expected, RP_OPERAND value, int how, int failing, int scope) \
    { return reprise::scoped::compare_exchange((V *)at, expected, value, how, failing, scope); }
RP_BUILT_IN_BASICS(rp__hip_atomic_, , int scope, scope)
RP_HIP_COMPARISON(rp__hip_atomic_compare_exchange_strong)
RP_HIP_COMPARISON(rp__hip_atomic_compare_exchange_weak)

/* The others follow GCC's, in which the forms without _n pass values by address. */
#define RP_BUILT_IN_NEW_VALUE(prefix, name, op, last) \
    RP_BUILT_IN V prefix##name##_fetch(T *at, RP_OPERAND value, int how, last) \
    { return V(prefix##fetch_##name(at, value, how, scope) op value); }
#define RP_BUILT_INS(prefix, last, among) \
    RP_BUILT_IN_BASICS(prefix, _n, last, among) \
    RP_BUILT_IN void prefix##load(T *at, RP_OPERAND *out, int how, last) { *out = prefix##load_n(at, how, scope); } \
    RP_BUILT_IN void prefix##store(T *at, const RP_OPERAND *value, int how, last) \
    { prefix##store_n(at, *value, how, scope); } \
    RP_BUILT_IN void prefix##exchange(T *at, const RP_OPERAND *value, RP_OPERAND *out, int how, last) \
    { *out = prefix##exchange_n(at, *value, how, scope); } \
    RP_BUILT_IN bool prefix##compare_exchange_n(T *at, RP_OPERAND *expected, RP_OPERAND value, bool, \
                                                int how, int failing, last) \
    { return reprise::scoped::compare_exchange((V *)at, expected, value, how, failing, among); } \
    RP_BUILT_IN bool prefix##compare_exchange(T *at, RP_OPERAND *expected, const RP_OPERAND *value, bool, \
                                              int how, int failing, last) \
    { return reprise::scoped::compare_exchange((V *)at, expected, *value, how, failing, among); } \
    template <class = void> __device__ inline void prefix##thread_fence(int how, last) \
    { reprise::scoped::thread_fence(how, among); } \
    RP_BUILT_IN_NEW_VALUE(prefix, add, +, last) RP_BUILT_IN_NEW_VALUE(prefix, sub, -, last) \
    RP_BUILT_IN_NEW_VALUE(prefix, and, &, last) RP_BUILT_IN_NEW_VALUE(prefix, or, |, last) \
    RP_BUILT_IN_NEW_VALUE(prefix, xor, ^, last)

/* Clang counts scopes down from the system's. NVIDIA counts up from the thread's, and has a cluster
 * in place of a wave; a launch's clusters are single blocks. */
RP_BUILT_INS(rp__atomic_, int scope = reprise::scoped::system, scope)
RP_BUILT_INS(rp__scoped_atomic_, int scope, reprise::scoped::system - scope)
RP_BUILT_INS(rp__nv_atomic_, int scope = 4, (scope == 1 ? reprise::scoped::block : scope + 1))

#define RP_WITHOUT_RESULT(name) \
    RP_BUILT_IN void rp__nv_atomic_##name(T *at, RP_OPERAND value, int how, int scope = 4) \
    { rp__nv_atomic_fetch_##name(at, value, how, scope); }
RP_WITHOUT_RESULT(add) RP_WITHOUT_RESULT(sub) RP_WITHOUT_RESULT(and) RP_WITHOUT_RESULT(or)
RP_WITHOUT_RESULT(xor) RP_WITHOUT_RESULT(min) RP_WITHOUT_RESULT(max)
    // clang-format on
