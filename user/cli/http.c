// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#include "cli/http.h"
#include "export/prometheus.h"
#include "lib/clock.h"

/* A displaced client counts against the library's limit until its next run. */
#define CONNECTION_LIMIT (2 * HTTP_MAX_CLIENTS)

struct http {
	struct MHD_Daemon *daemon;
	page_maker make_page;
	void *context;
	struct MHD_Response *page;			  /* within one http_run() */
	struct MHD_Connection *clients[HTTP_MAX_CLIENTS]; /* oldest first */
	size_t client_count;
};

static void forget_client(struct http *http, const struct MHD_Connection *client)
{
	size_t kept = 0;

	for (size_t i = 0; i < http->client_count; i++)
		if (http->clients[i] != client)
			http->clients[kept++] = http->clients[i];
	http->client_count = kept;
}

/* The library sees the socket end, and closes it as it does any other. */
static void displace_client(struct http *http, struct MHD_Connection *client)
{
	shutdown(MHD_get_connection_info(client, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
		 SHUT_RDWR);
	forget_client(http, client);
}

static void track_client(void *context, struct MHD_Connection *client, void **state __maybe_unused,
			 enum MHD_ConnectionNotificationCode event)
{
	struct http *http = context;

	if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
		forget_client(http, client);
		return;
	}
	if (http->client_count == HTTP_MAX_CLIENTS)
		displace_client(http, http->clients[0]);
	http->clients[http->client_count++] = client;
}

/* With one request to a connection, the oldest client is the one that has been slowest. */
static void add_headers(struct MHD_Response *response, const char *type)
{
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
}

static enum MHD_Result send_text(struct MHD_Connection *client, unsigned int status,
				 const char *text)
{
	struct MHD_Response *response =
		MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT);
	enum MHD_Result result;

	if (!response)
		return MHD_NO;
	add_headers(response, "text/plain");
	MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = MHD_queue_response(client, status, response);
	MHD_destroy_response(response);
	return result;
}

static struct MHD_Response *make_page_response(const struct http *http)
{
	size_t size = 0;
	char *text = http->make_page(http->context, &size);
	struct MHD_Response *response =
		text ? MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_FREE) : NULL;

	if (response)
		add_headers(response, PROMETHEUS_CONTENT_TYPE);
	else
		free(text);
	return response;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *client, const char *path,
			      const char *method, const char *version __maybe_unused,
			      const char *upload __maybe_unused, size_t *upload_size __maybe_unused,
			      void **state __maybe_unused)
{
	struct http *http = context;

	if (strcmp(method, MHD_HTTP_METHOD_GET) && strcmp(method, MHD_HTTP_METHOD_HEAD))
		return send_text(client, MHD_HTTP_METHOD_NOT_ALLOWED, "Use GET.\n");
	if (strcmp(path, "/metrics") && strcmp(path, "/metrics/"))
		return send_text(client, strcmp(path, "/") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK,
				 "latmon's metrics are at /metrics.\n");
	http->page = http->page ?: make_page_response(http);
	if (!http->page)
		return send_text(client, MHD_HTTP_INTERNAL_SERVER_ERROR,
				 "latmon could not make the page; its log says why.\n");
	return MHD_queue_response(client, MHD_HTTP_OK, http->page);
}

static int start_daemon(struct http *http, struct listen_address *address, struct error *error)
{
	int fd = listener_open(address, error);

	if (fd < 0)
		return fd;
	http->daemon =
		MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, http,
				 MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
				 CONNECTION_LIMIT, MHD_OPTION_CONNECTION_TIMEOUT, HTTP_IDLE_SECONDS,
				 MHD_OPTION_NOTIFY_CONNECTION, track_client, http, MHD_OPTION_END);
	return http->daemon ? 0 : error_set(error, errno ?: EIO, "cannot start serving HTTP: %m");
}

int http_open(struct http **http, struct listen_address *address, page_maker make_page,
	      void *context, struct error *error)
{
	struct http *opened = calloc(1, sizeof(*opened));
	int err;

	if (!opened)
		return error_no_memory(error);
	opened->make_page = make_page;
	opened->context = context;
	err = start_daemon(opened, address, error);
	if (err)
		free(opened);
	else
		*http = opened;
	return err;
}

int http_fd(const struct http *http)
{
	return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

uint64_t http_deadline_ns(const struct http *http)
{
	MHD_UNSIGNED_LONG_LONG ms;

	if (MHD_get_timeout(http->daemon, &ms) != MHD_YES)
		return UINT64_MAX;
	return monotonic_ns() + ms * NS_PER_MS;
}

void http_run(struct http *http)
{
	MHD_run(http->daemon);
	if (http->page)
		MHD_destroy_response(http->page);
	http->page = NULL;
}

void http_close(struct http *http)
{
	if (!http)
		return;
	MHD_stop_daemon(http->daemon);
	free(http);
}
