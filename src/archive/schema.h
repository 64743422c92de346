/* The tables of the recording's structs that code outside schema.c asks for. */
#ifndef RP_ARCHIVE_SCHEMA_H
#define RP_ARCHIVE_SCHEMA_H

#include "archive/codec/codec.h"

extern const rp_schema rp_recording_schema, rp_program_schema, rp_blob_schema, rp_data_schema,
    rp_values_schema;

#endif
