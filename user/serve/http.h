/* SPDX-License-Identifier: GPL-2.0 */
/* Serving /metrics from the caller's own loop, without ever waiting for a client. */
#ifndef LATMON_SERVE_HTTP_H
#define LATMON_SERVE_HTTP_H

#include <netinet/in.h>

#include "base/error.h"
#include "base/text.h"

struct listen_address {
	struct sockaddr_storage socket;
	socklen_t length;
	bool everywhere; /* no address was given, so IPv4 will do on a host without IPv6 */
};

/*
 * Parses "10.0.0.1:80", "[::1]:80", "localhost:80", ":80" for every address, or "80" for loopback.
 * No name is looked up.
 */
int listen_address_parse(struct listen_address *address, const char *text, struct error *error);

struct printed_text listen_address_text(const struct listen_address *address);

struct http;

/* Returns the page as a string to free(), or NULL. */
typedef char *(*page_maker)(void *context);

/* Puts the port that it got in @address, for a port of 0. */
int http_open(struct http **result, struct listen_address *address, page_maker make_page,
	      void *context, struct error *error);

int http_fd(const struct http *http);

/*
 * Does what can be done at once, and makes at most one page however many ask for it. Call it again
 * once http_fd() is readable, or at *@deadline_ns, which it only lowers.
 */
void http_run(struct http *http, uint64_t *deadline_ns);

/* Takes NULL too. */
void http_close(struct http *http);

#endif
