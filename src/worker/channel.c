#include "worker/channel.h"

#include <string.h>
#include <sys/socket.h>

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(RP_MOST_REQUEST_FDS * sizeof(int))];
} rights;

bool rp_request_send(int socket, const rp_request *request)
{
    size_t size = request->fd_count * sizeof(int);
    rights control = {.bytes = {0}};
    control.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(control.bytes + CMSG_LEN(0), request->fds, size);
    struct msghdr message = {
        .msg_iov = &(struct iovec){(void *)request, sizeof *request},
        .msg_iovlen = 1,
        .msg_control = size ? &control : NULL,
        .msg_controllen = size ? CMSG_SPACE(size) : 0,
    };
    return sendmsg(socket, &message, MSG_NOSIGNAL) == sizeof *request;
}

bool rp_request_receive(rp_arena *arena, int socket, rp_request *out_request)
{
    rights control = {.bytes = {0}};
    struct msghdr message = {
        .msg_iov = &(struct iovec){out_request, sizeof *out_request},
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = sizeof control,
    };
    if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) != sizeof *out_request ||
        message.msg_flags & MSG_CTRUNC)
        return false;
    memcpy(out_request->fds, control.bytes + CMSG_LEN(0), sizeof out_request->fds);
    for (size_t i = 0; i < out_request->fd_count; i++)
        rp_arena_own_fd(arena, out_request->fds[i]);
    return true;
}
