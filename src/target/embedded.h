/* The files that the Makefile lists in EMBEDDED_FILES, which the build puts into the binary. */
#ifndef RP_TARGET_EMBEDDED_H
#define RP_TARGET_EMBEDDED_H

/* The text of "host/prelude.h" or "src/report/page/page.css", say; NULL if there is no such file.
 */
const char *rp_embedded_file(const char *name);

#endif
