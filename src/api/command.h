/* Running the installed command from someone else's process, which must stay as it was. So this
 * folder links only base/process.c: in the rest of base/, running out of memory ends the process.
 */
#ifndef RP_API_COMMAND_H
#define RP_API_COMMAND_H

typedef struct {
    int status;      /* its exit status; -1 if it did not run to its end, and then `err` says why */
    char *out, *err; /* the caller frees them; NULL where memory ran out */
} rp_command_run;

/* Both lists end with NULL; `more` may be NULL. */
rp_command_run rp_run_command(const char *const *words, const char *const *more);

#endif
