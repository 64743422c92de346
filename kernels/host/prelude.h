/* What comes before the user's source on `cpu` and `ref`. */
#pragma once

#include <reprise/host/runtime.h>

#include <reprise/host/exports.h>
#include <reprise/host/hooks.h>
#include <reprise/host/language.h>
#include <reprise/host/locals.h>
#include <reprise/host/own_elements.h>
