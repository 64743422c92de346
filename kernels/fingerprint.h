/* A fingerprint is the sum, modulo 2^64, of this over the 64-bit little-endian words of an
 * allocation, the last one padded with zeros. Compiled both as C and as device code. */
#ifndef RP_KERNELS_FINGERPRINT_H
#define RP_KERNELS_FINGERPRINT_H

#ifndef RP_FINGERPRINT_FUNCTION
#define RP_FINGERPRINT_FUNCTION static inline
#endif

RP_FINGERPRINT_FUNCTION unsigned long long rp_fingerprint_term(unsigned long long word,
                                                               unsigned long long index)
{
    unsigned long long mixed = word + (index + 1) * 0x9e3779b97f4a7c15ULL;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9ULL;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebULL;
    return mixed ^ (mixed >> 31);
}

#endif
