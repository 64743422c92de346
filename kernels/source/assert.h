/* For reprise's own preprocessor, at the start and wherever the source includes <assert.h>. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#elif RP_FOR_HOST || RP_FOR_AMD
#define assert(...)                                                                                \
    ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#else
#define assert(...)                                                                                \
    ((__VA_ARGS__) ? (void)0 : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __func__, 1))
#endif
