/* What --repeat found, gathered over cases by target, operator and algorithm. */
#ifndef RP_REPORT_REPRODUCIBILITY_H
#define RP_REPORT_REPRODUCIBILITY_H

#include "base/json.h"

#include <stdio.h>

/* Gives a document of results its "reproducibility", if any of them has one. */
void rp_reproducibility_gather(json_t *document);
void rp_reproducibility_print(FILE *out, const json_t *document);

#endif
