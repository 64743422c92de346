#include "engine/case.h"

#include "archive/writer.h"
#include "base/file.h"

/* Up to this size, damage is looked for even in the parts that a run does not read. */
#define LARGEST_CHECKED_WHOLE ((uint64_t)32 << 20)

rp_error *rp_case_open(rp_arena *arena, const char *path, rp_case *out_case)
{
    *out_case = (rp_case){.arena = arena, .path = path, .name = rp_path_stem(arena, path)};
    rp_archive *archive;
    RP_TRY(rp_archive_open(arena, path, &archive));
    out_case->name = archive->recording.program.name;
    if (archive->file_size <= LARGEST_CHECKED_WHOLE)
        RP_TRY(rp_wrap(rp_archive_check_frames(archive), "%s", path));
    out_case->recording = archive->recording;
    out_case->recording_fd = archive->fd;
    rp_case_add_archive(out_case, archive);
    return NULL;
}

rp_case rp_case_copy(const rp_case *it)
{
    rp_case copy = *it;
    RP_UNSHARE(it->arena, copy.archives);
    return copy;
}

rp_store *rp_case_store(const rp_case *it)
{
    return it->archives.count ? it->archives.items[0]->store : NULL;
}

void rp_case_add_archive(rp_case *it, rp_archive *archive)
{
    RP_EACH (known, it->archives)
        if (*known == archive) return;
    if (it->archives.count)
        it->archives.items[it->archives.count - 1]->store->next = archive->store;
    archive->store->next = NULL;
    *RP_PUSH(it->arena, it->archives) = archive;
}

static rp_error *begin_temporary(rp_case *it, rp_arena *scratch, rp_writer **out_writer)
{
    RP_TRY(rp_scratch_file(it->arena, &it->recording_fd));
    return rp_writer_begin(scratch, it->recording_fd, out_writer);
}

rp_error *rp_case_pack(rp_case *it, rp_store *sources)
{
    RP_SCRATCH(scratch);
    rp_writer *writer;
    rp_archive *archive;
    RP_TRY(begin_temporary(it, scratch, &writer));
    RP_TRY(rp_writer_finish(writer, &it->recording, sources));
    RP_TRY(rp_archive_open_thin(it->arena, it->recording_fd, &archive));
    rp_case_add_archive(it, archive);
    return NULL;
}

rp_error *rp_case_refresh(rp_case *it)
{
    RP_SCRATCH(scratch);
    rp_writer *writer;
    RP_TRY(begin_temporary(it, scratch, &writer));
    return rp_writer_finish_thin(writer, &it->recording);
}
