/* A test double of hipFFT, for the double of the runtime. It fails as the real one does when
 * rocFFT finds no plan. */
enum { PARSE_ERROR = 12 };

/* clang-format off */
#define CALL(name, status) int name(void); int name(void) { return status; }
CALL(hipfftCreate, 0)
CALL(hipfftDestroy, 0)
CALL(hipfftSetAutoAllocation, 0)
CALL(hipfftSetWorkArea, 0)
CALL(hipfftExtPlanScaleFactor, 0)
CALL(hipfftXtMakePlanMany, PARSE_ERROR)
CALL(hipfftXtExec, 0)
/* clang-format on */
