#ifndef REPRISE_VERSION_H
#define REPRISE_VERSION_H

#define REPRISE_VERSION "1.0.0"

/* The newest archive format that this release reads, and the one it writes. */
#define REPRISE_FORMAT_VERSION 1

#endif
