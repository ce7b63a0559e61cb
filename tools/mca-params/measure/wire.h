/*
 * What two processes say on a connection. The caller sends a greeting and gets an answer, and then
 * both run their side of its purpose. All sockets are non-blocking, and every wait has a limit.
 */
#pragma once

#include "survey.h"

#include <netinet/in.h>

enum {
    /* A peer that says nothing for this long is taken for dead. */
    SILENCE_MS = 4000
};

enum purpose {
    PURPOSE_PROBE,
    PURPOSE_PING,
    PURPOSE_UPLOAD,
    PURPOSE_DOWNLOAD,
};

struct greeting {
    guint8 call_token[TOKEN_BYTES];
    guint8 purpose;
};

struct welcome {
    guint8 answer_token[TOKEN_BYTES];
    guint8 takes_detour; /* the way back leaves through another interface */
};

struct sockaddr_in wire_address(guint32 address, guint16 port);
/* A TCP socket that is bound to the address, or -1. */
int wire_open(guint32 address);
/* Drops what is still unsent, so that it does not hold up the next transfer. */
void wire_close(int fd);

bool wire_wait(int fd, short events, int limit_ms);
/* These are for a few bytes. When reading fails, errno is ETIMEDOUT only for silence. */
bool wire_write(int fd, const void *bytes, size_t size);
bool wire_read(int fd, void *bytes, size_t size);

/* Returns half the shortest round trip in microseconds, or 0 on failure. */
double wire_ping(int fd);
void wire_echo(int fd);

/* The two ends of a stream. Both return the rate that the receiver saw in Mbps, or 0 on failure. */
double wire_send_stream(int fd);
double wire_receive_stream(int fd);
