// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <net/if.h>
#include <netdb.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "serve/http.h"

#define LOOPBACK     "127.0.0.1"
#define CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8" /* Prometheus's text format */

/* One more client displaces the oldest, so those that stall cannot keep anyone out. */
#define HTTP_MAX_CLIENTS  32
#define HTTP_IDLE_SECONDS 10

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

static bool is_port(const char *text)
{
	return *text && !text[strspn(text, "0123456789")] && strtoul(text, NULL, 10) <= UINT16_MAX;
}

static bool resolve(struct listen_address *address, int family, const char *host, const char *port)
{
	const struct addrinfo hints = {
		.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
		.ai_family = family,
		.ai_socktype = SOCK_STREAM,
	};
	struct addrinfo *found;
	struct in_addr ipv4;

	/* getaddrinfo() alone would take a slip such as "0" for every address. */
	if (family == AF_INET && inet_pton(AF_INET, host, &ipv4) != 1)
		return false;
	if (getaddrinfo(host, port, &hints, &found))
		return false;
	address->length = found->ai_addrlen;
	memcpy(&address->socket, found->ai_addr, found->ai_addrlen);
	freeaddrinfo(found);
	return true;
}

static bool resolve_host(struct listen_address *address, char *host, const char *port)
{
	size_t length = strlen(host);

	address->everywhere = !length || !strcmp(host, "*");
	if (address->everywhere)
		return resolve(address, AF_INET6, "::", port);
	if (host[0] != '[' || host[length - 1] != ']')
		return resolve(address, AF_INET, text_is_word(host, "localhost") ? LOOPBACK : host,
			       port);
	host[length - 1] = '\0';
	return resolve(address, AF_INET6, host + 1, port);
}

int listen_address_parse(struct listen_address *address, const char *text, struct error *error)
{
	char word[128], more, *colon;

	*address = (struct listen_address){};
	if (sscanf(text, "%127s %c", word, &more) != 1)
		return error_set(error, EINVAL, "'%s' is not ADDR:PORT", text);
	colon = strrchr(word, ':');
	if (!is_port(colon ? colon + 1 : word))
		return error_set(error, EINVAL, "'%s' does not end in a port from 0 to 65535",
				 text);
	if (colon)
		*colon = '\0';
	if (colon ? resolve_host(address, word, colon + 1) :
		    resolve(address, AF_INET, LOOPBACK, word))
		return 0;
	return error_set(
		error, EINVAL,
		"'%s' does not begin with an address such as 10.0.0.1, [::1] or localhost; IPv6 needs the brackets",
		text);
}

struct printed_text listen_address_text(const struct listen_address *address)
{
	char host[INET6_ADDRSTRLEN + IF_NAMESIZE] = "?", port[sizeof("65535")] = "?";
	bool is_ipv6 = address->socket.ss_family == AF_INET6;

	getnameinfo((const struct sockaddr *)&address->socket, address->length, host, sizeof(host),
		    port, sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
	return text_printf(is_ipv6 ? "[%s]:%s" : "%s:%s", host, port);
}

/* Returns a socket or -errno. */
static int open_socket(struct listen_address *address)
{
	struct sockaddr *name = (struct sockaddr *)&address->socket;
	int fd = socket(address->socket.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	const int yes = 1, no = 0;
	int err;

	if (fd < 0)
		return -errno;
	/* A restart must not wait for the last run's connections to be forgotten. */
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
	if (address->everywhere && address->socket.ss_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof(no));
	if (!bind(fd, name, address->length) && !listen(fd, SOMAXCONN) &&
	    !getsockname(fd, name, &address->length))
		return fd;
	err = -errno;
	close(fd);
	return err;
}

/* Returns a non-blocking socket. */
static int listen_on(struct listen_address *address, struct error *error)
{
	int fd = open_socket(address);

	if (fd == -EAFNOSUPPORT && address->everywhere) {
		const struct sockaddr_in any = {
			.sin_family = AF_INET,
			.sin_port = ((const struct sockaddr_in6 *)&address->socket)->sin6_port,
		};

		address->length = sizeof(any);
		memcpy(&address->socket, &any, sizeof(any));
		fd = open_socket(address);
	}
	if (fd >= 0)
		return fd;
	return error_set(error, -fd, "cannot listen on %s: %m; choose another with --listen",
			 listen_address_text(address).text);
}

static void forget_client(struct http *http, const struct MHD_Connection *client)
{
	size_t kept = 0;

	for (size_t i = 0; i < http->client_count; i++)
		if (http->clients[i] != client)
			http->clients[kept++] = http->clients[i];
	http->client_count = kept;
}

static void track_client(void *context, struct MHD_Connection *client, void **state __maybe_unused,
			 enum MHD_ConnectionNotificationCode event)
{
	struct http *http = context;

	if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
		forget_client(http, client);
		return;
	}
	if (http->client_count == HTTP_MAX_CLIENTS) {
		struct MHD_Connection *oldest = http->clients[0];

		/* The library sees the socket end, and closes it as it does any other. */
		shutdown(MHD_get_connection_info(oldest, MHD_CONNECTION_INFO_CONNECTION_FD)
				 ->connect_fd,
			 SHUT_RDWR);
		forget_client(http, oldest);
	}
	http->clients[http->client_count++] = client;
}

/* With one request to a connection, the oldest client is the one that has been slowest. */
static struct MHD_Response *make_response(const char *text, enum MHD_ResponseMemoryMode mode,
					  const char *type)
{
	struct MHD_Response *response =
		MHD_create_response_from_buffer(strlen(text), (void *)text, mode);

	if (!response)
		xmalloc_failed(0);
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
	return response;
}

static enum MHD_Result send_text(struct MHD_Connection *client, unsigned int status,
				 const char *text)
{
	struct MHD_Response *response = make_response(text, MHD_RESPMEM_PERSISTENT, "text/plain");
	enum MHD_Result result;

	MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = MHD_queue_response(client, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *client, const char *path,
			      const char *method, const char *version __maybe_unused,
			      const char *upload __maybe_unused, size_t *upload_size __maybe_unused,
			      void **state __maybe_unused)
{
	struct http *http = context;
	const char *text;

	if (strcmp(method, MHD_HTTP_METHOD_GET) && strcmp(method, MHD_HTTP_METHOD_HEAD))
		return send_text(client, MHD_HTTP_METHOD_NOT_ALLOWED, "Use GET.\n");
	if (strcmp(path, "/metrics") && strcmp(path, "/metrics/"))
		return send_text(client, strcmp(path, "/") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK,
				 "latmon's metrics are at /metrics.\n");
	text = http->page ? NULL : http->make_page(http->context);
	if (text)
		http->page = make_response(text, MHD_RESPMEM_MUST_FREE, CONTENT_TYPE);
	if (!http->page)
		return send_text(client, MHD_HTTP_INTERNAL_SERVER_ERROR,
				 "latmon could not make the page; its log says why.\n");
	return MHD_queue_response(client, MHD_HTTP_OK, http->page);
}

int http_open(struct http **result, struct listen_address *address, page_maker make_page,
	      void *context, struct error *error)
{
	const int fd = listen_on(address, error);
	struct http *http;

	if (fd < 0)
		return fd;
	http = xcalloc(1, sizeof(*http));
	http->make_page = make_page;
	http->context = context;
	http->daemon =
		MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, http,
				 MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
				 CONNECTION_LIMIT, MHD_OPTION_CONNECTION_TIMEOUT, HTTP_IDLE_SECONDS,
				 MHD_OPTION_NOTIFY_CONNECTION, track_client, http, MHD_OPTION_END);
	if (!http->daemon) {
		free(http);
		return error_set(error, errno ?: EIO, "cannot start serving HTTP: %m");
	}
	*result = http;
	return 0;
}

int http_fd(const struct http *http)
{
	return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

void http_run(struct http *http, uint64_t *deadline_ns)
{
	MHD_UNSIGNED_LONG_LONG ms;

	MHD_run(http->daemon);
	if (http->page)
		MHD_destroy_response(http->page);
	http->page = NULL;
	if (MHD_get_timeout(http->daemon, &ms) == MHD_YES)
		*deadline_ns = MIN(*deadline_ns, monotonic_ns() + ms * NS_PER_MS);
}

void http_close(struct http *http)
{
	if (!http)
		return;
	MHD_stop_daemon(http->daemon);
	free(http);
}
