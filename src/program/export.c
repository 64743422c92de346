#include "program/export.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "program/file/print.h"
#include "program/names.h"
#include "tensor/npy.h"

#include <string.h>
#include <sys/stat.h>

rp_error *rp_export_path(rp_arena *arena, const char *folder, const char *relative,
                         const char **out_path)
{
    RP_SCRATCH(scratch);
    RP_TRY(rp_relative_path_check(relative));
    rp_strings parts = rp_split(scratch, relative, "/");
    const char *path = folder;
    RP_EACH (part, parts) {
        struct stat status;
        path = rp_format(scratch, "%s/%s", path, *part);
        if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
            return rp_fail(RP_INVALID, "%s is a symbolic link, and could lead out of %s", path,
                           folder);
    }
    *out_path = rp_format(arena, "%s", path);
    return NULL;
}

typedef struct {
    rp_store *store;
    const rp_data *data;
    int fd;
    size_t start;
    rp_task_buffers *buffers;
} chunk_writer;

static rp_error *write_chunk(void *context, size_t chunk)
{
    chunk_writer *self = context;
    uint64_t size = self->data->blob.size;
    void *bytes = rp_task_buffer(self->buffers);
    RP_TRY(rp_data_read_chunk(self->store, self->data, chunk, bytes));
    return rp_write_at(self->fd, bytes, rp_chunk_size(size, chunk),
                       self->start + chunk * RP_CHUNK_SIZE);
}

static rp_error *write_data(rp_store *store, const rp_data *data, rp_bytes header, const char *path)
{
    RP_SCRATCH(scratch);
    rp_draft *draft;
    RP_TRY(rp_make_folders(rp_path_folder(scratch, path)));
    RP_TRY(rp_draft_begin(scratch, path, &draft));
    RP_TRY(rp_wrap(rp_write_at(draft->fd, header.data, header.size, 0), "%s", path));
    chunk_writer writer = {store, data, draft->fd, header.size,
                           rp_task_buffers_new(scratch, rp_chunk_size(data->blob.size, 0))};
    RP_TRY(rp_wrap(rp_parallel_for(data->blob.chunks.count, write_chunk, &writer), "%s", path));
    return rp_draft_commit(draft, false);
}

rp_error *rp_export_array(rp_store *store, const rp_data *data, rp_type type, rp_shape shape,
                          const char *path)
{
    RP_SCRATCH(scratch);
    return write_data(store, data, rp_npy_header(scratch, type, shape), path);
}

rp_error *rp_program_export(const rp_program *program, rp_store *store, const char *folder)
{
    RP_SCRATCH(scratch);
    rp_printed printed;
    const char *path;
    RP_TRY(rp_program_check(program));
    RP_TRY(rp_program_print(scratch, program, &printed));
    RP_TRY(rp_export_path(scratch, folder, "program.yaml", &path));
    RP_EACH (file, printed.files)
        RP_TRY(rp_export_path(scratch, folder, file->path, &file->path));
    RP_EACH (file, printed.files)
        RP_TRY(file->is_array
                   ? rp_export_array(store, &file->data, file->type, file->shape, file->path)
                   : write_data(store, &file->data, (rp_bytes){0}, file->path));
    return rp_file_write(path, printed.text, strlen(printed.text));
}
