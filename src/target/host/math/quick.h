/* The commonest functions of a double, from tables. Each gives the nearest double to the true
 * result, or NaN where it cannot be sure of that. */
#ifndef RP_TARGET_HOST_MATH_QUICK_H
#define RP_TARGET_HOST_MATH_QUICK_H

double rp_quick_exp(double x);
double rp_quick_log(double x);
double rp_quick_sin(double x);
double rp_quick_cos(double x);

#endif
