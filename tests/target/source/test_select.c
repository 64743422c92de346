#include "module.h"

/* Every "keep" in these must stay, and every "drop" must go. */
static const char *const CASES[] = {
    "int drop = f(); static Timer t(drop); int main() { k<<<1, 1>>>(drop); } __global__ void k(int "
    "keep) {}",
    "__device__ int f(int keep); int f(float drop) { return 1; } __host__ int f(char drop);"
    "__global__ void other() { drop; } __global__ void k() { f(1); }",
    "const int n = drop(); const std::string s = \"drop\"; __global__ void k(int n, foo s) { n + "
    "s; }",
    "int size(); const int n = size() + drop; __global__ void k(foo n) { n; }",
    "constexpr int a = keep, b = 2; enum { X = a, keep }; static const float c(X);"
    "__global__ void k() { c; }",
    "struct S { S() : a(drop), b{drop} { drop; } ~S() { drop; } __device__ S(int keep) {} int a, "
    "keep;"
    "void print() const { drop; } __device__ int get() const; __device__ void unused() { drop; }"
    "friend std::ostream &operator<<(std::ostream &drop, S); static std::vector<int> drop; };"
    "int S::get() const { return keep; } void S::save() { drop; } __global__ void k(S s) {}",
    "struct S { int keep; } drop; __global__ void k(S s) {}",
    "typedef struct { int keep; } A, *B; typedef float (*op)(B keep); using C = op; typedef int "
    "drop;"
    "__global__ void k(C c) {}",
    "template <class T, int N = (3 > 2)> struct V { T keep; }; template <> struct V<int, 1> { int "
    "keep; };"
    "template <> struct V<std::string, 1> { int drop; }; template struct V<drop, 2>;"
    "template <int N, bool B = N < 4> __device__ V<int, N> f() { keep; } __global__ void k() { "
    "f<1>(); }",
    "struct A { int x; }; struct B { int drop; }; __device__ A operator+(A keep, A) {}"
    "__device__ B operator+(B drop, A) {} A operator-(A drop) {} __global__ void k(A a) {}",
    "namespace host { template <class T> struct hash : drop {}; } __device__ int hash(int keep);"
    "namespace a::b { __device__ int g(int keep); __device__ int f() { g(1); } }"
    "namespace c = a::b; namespace drop = boost::x; using namespace drop;"
    "__global__ void k() { hash(c::f()); }",
    "REGISTER(drop) TEST(a, b) { drop; } extern \"C\" { __global__ void __launch_bounds__(64) "
    "k(int keep) {} }",
    "template <class T> struct W { T x; }; W(int keep) -> W<long>;"
    "template <class T> __device__ T f(T); template <> int f<int>(int keep) {} __global__ void k() "
    "{ f(W{1}); }",
    "float table[keep]; const int n = sizeof(table) / 4; static_assert(n > 1, \"keep\");"
    "static_assert(drop, \"\"); __global__ void k() { n; }",
    "__device__ int f(int keep); __device__ int (*pointer)(int) = f; __device__ int drop; "
    "__global__ void k() { pointer(1); }",
};

static size_t occurrences(const char *text, const char *word)
{
    size_t count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

static void only_what_the_kernels_need_is_kept(void **state)
{
    for (size_t i = 0; i < RP_COUNT(CASES); i++) {
        const char *text = kept_text(*state, (sample){.source = CASES[i]});
        if (strstr(text, "drop") || occurrences(text, "keep") != occurrences(CASES[i], "keep"))
            fail_msg("case %zu gives %s", i, text);
    }
}

static void what_the_host_lacks_is_declined_where_it_is_used(void **state)
{
    static const struct {
        const char *statement, *reason;
        bool nvrtc_has_it;
    } cases[] = {
        {"tex2D<float>(t, 0, 0);", "main.cu:2: the kernel uses a texture (tex2D)", true},
        {"surf2Dwrite(x, s, 0, 0);", "a surface", true},
        {"__builtin_amdgcn_mfma_f32_16x16x4f32(a, b, c, 0, 0, 0);", "matrix instructions", false},
        {"other<<<1, 1>>>();", "device-side launch", false},
        {"thrust::sort(thrust::seq, a, b);", "the Thrust library (sort)", false},
        {"curandState state;", "cuRAND", true},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++) {
        sample given = {.source = rp_format(*state,
                                            "__global__ void plain(int tex2Data) {}\n"
                                            "__global__ void k() { %s }",
                                            cases[i].statement)};
        assert_fails(assemble(*state, given, NULL), RP_DECLINED, cases[i].reason);
        given.dialect = RP_DIALECT_NVRTC;
        if (cases[i].nvrtc_has_it) assert_ok(assemble(*state, given, NULL));
        if (!cases[i].nvrtc_has_it)
            assert_fails(assemble(*state, given, NULL), RP_DECLINED, cases[i].reason);
        assert_ok(assemble(*state, (sample){.source = given.source, .kernels = "plain"}, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_what_the_kernels_need_is_kept),
        ARENA_TEST(what_the_host_lacks_is_declined_where_it_is_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
