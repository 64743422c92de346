/* Where in the application a call was made. */
#ifndef RP_INJECT_LABELS_PLACE_H
#define RP_INJECT_LABELS_PLACE_H

#include <stdint.h>

/* Longer text is cut. */
enum { RP_LONGEST_LABEL = 512 };

/* Either may be empty. */
typedef struct {
    const char *scope, *source;
} rp_place;

extern const rp_place rp_nowhere;

/* A copy that lasts as long as the process. */
const rp_place *rp_place_keep(const char *scope, const char *source);

/* Of the newest forward calls; NULL for one that is not known. */
void rp_place_note_forward(uint64_t thread, uint64_t number, const rp_place *place);
const rp_place *rp_place_of_forward(uint64_t thread, uint64_t number);

#endif
