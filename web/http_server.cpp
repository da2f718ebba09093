#include "web/http_server.h"

#include <arpa/inet.h>
#include <httplib.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <nlohmann/json.hpp>
#include <optional>
#include <random>
#include <thread>

#include "base/os/heap.h"
#include "base/os/system.h"
#include "base/text.h"

namespace keima {
namespace {

// Each open connection holds one, so there must be many more than there are searches.
constexpr int kConnectionThreads = 48;
constexpr auto kStopPoll = std::chrono::milliseconds(50);
// Freed memory goes back to the system this many polls after a reply.
constexpr int kPollsBeforeTrim = 4;
constexpr const char* kContentPolicy =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; frame-src 'self'; frame-ancestors 'self'; base-uri 'none'; "
    "form-action 'none'";

std::string error_json(std::string_view message) {
  return nlohmann::json{{"error", message}}.dump(-1, ' ', false,
                                                 nlohmann::json::error_handler_t::replace) +
         "\n";
}

void refuse(httplib::Response& response, int status, std::string_view message) {
  response.status = status;
  response.set_content(error_json(message), "application/json");
}

// Another site can point a name of its own at this machine, but cannot own an address.
bool is_our_host(const std::string& header, const Listener& listener) {
  if (header.starts_with('[')) return true;
  const std::string name = lower_case(header.substr(0, header.find(':')));
  const bool is_address =
      !name.empty() && name.find_first_not_of("0123456789.") == std::string::npos;
  return is_address || name == "localhost" || name == lower_case(listener.host) ||
         std::ranges::count(listener.names, name, lower_case) > 0;
}

std::string path_prefix(const Listener& listener) {
  return listener.token.empty() ? "" : "/" + listener.token;
}

// It takes as long wherever a wrong token differs.
bool has_token(std::string_view path, const Listener& listener) {
  const std::string prefix = path_prefix(listener);
  if (path.size() < prefix.size()) return false;
  int difference = 0;
  for (size_t i = 0; i < prefix.size(); ++i) difference |= path[i] ^ prefix[i];
  return difference == 0;
}

std::optional<std::string> objection(const httplib::Request& request, const Listener& listener) {
  if (!has_token(request.path, listener))
    return "this address lacks the server's token: use the one that `keima serve` printed when it "
           "started";
  const std::string host = request.get_header_value("Host");
  if (!is_our_host(host, listener))
    return "this server does not answer to that Host; --allow-host adds a name";
  const std::string origin = request.get_header_value("Origin");
  if (request.has_header("Origin") && origin != "http://" + host && origin != "https://" + host)
    return "requests from another site's page are refused";
  return std::nullopt;
}

void answer(const Route& route, const httplib::Request& request, httplib::Response& response) {
  const auto is_gone = [is_closed = request.is_connection_closed] {
    return stop_requested() || is_closed();
  };
  Reply reply = route.handle({request.body, is_gone});
  if (!reply.stream) return response.set_content(std::move(reply.body), reply.type);
  response.set_chunked_content_provider(
      reply.type, [stream = std::move(reply.stream)](size_t, httplib::DataSink& sink) {
        const auto send = [&](std::string_view text) { sink.write(text.data(), text.size()); };
        try {
          stream(send);
        } catch (const std::exception& error) {
          send(error_json(error.what()));
        }
        sink.done();
        return true;
      });
}

void add_route(httplib::Server& server, const Route& route, const std::string& prefix) {
  const auto handler = [&route](const httplib::Request& request, httplib::Response& response) {
    try {
      answer(route, request, response);
    } catch (const BusyError& error) {
      refuse(response, 503, error.what());
    } catch (const Error& error) {
      refuse(response, 400, error.what());
    } catch (const std::exception& error) {
      refuse(response, 500, error.what());
    }
  };
  if (route.method == Route::Method::get) {
    server.Get(prefix + route.path, handler);
  } else {
    server.Post(prefix + route.path, handler);
  }
}

void configure(httplib::Server& server, const Listener& listener) {
  using Handled = httplib::Server::HandlerResponse;
  server.new_task_queue = [] { return new httplib::ThreadPool(kConnectionThreads); };
  server.set_tcp_nodelay(true);
  server.set_payload_max_length(kMaxRequestBytes);
  // The library's default would let two servers share a port.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.set_default_headers({{"Content-Security-Policy", kContentPolicy},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Cache-Control", "no-store"}});
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    const std::optional<std::string> reason = objection(request, listener);
    if (reason) refuse(response, 403, *reason);
    return reason ? Handled::Handled : Handled::Unhandled;
  });
  server.set_error_handler([](const httplib::Request&, httplib::Response& response) {
    if (!response.body.empty()) return;
    refuse(response, response.status,
           response.status == 413
               ? fmt::format("the limit is {} MB, or 8 KB as a form", kMaxRequestBytes >> 20)
               : httplib::status_message(response.status));
  });
}

int bind_port(httplib::Server& server, const Listener& listener) {
  for (int port = listener.port; port <= listener.port + listener.spare_ports; ++port) {
    if (port != 0 && server.bind_to_port(listener.host, port)) return port;
  }
  const int port = listener.port == 0 ? server.bind_to_any_port(listener.host) : -1;
  if (port > 0) return port;
  throw Error(
      "cannot listen on port {} of {}: the port is taken or the address is not this "
      "machine's",
      listener.port, listener.host);
}

}  // namespace

bool is_loopback(const std::string& host) {
  in_addr four{};
  in6_addr six{};
  if (inet_pton(AF_INET, host.c_str(), &four) == 1)
    return ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, host.c_str(), &six) == 1) return IN6_IS_ADDR_LOOPBACK(&six);
  return lower_case(host) == "localhost";
}

std::string new_token() {
  std::random_device source("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

void serve_http(const Listener& listener, const std::vector<Route>& routes,
                const std::function<void(int port)>& on_ready) {
  httplib::Server server;
  configure(server, listener);
  const std::string prefix = path_prefix(listener);
  for (const Route& route : routes) add_route(server, route, prefix);
  // The page names its routes relative to a folder.
  if (!prefix.empty()) {
    server.Get(prefix, [&](const httplib::Request&, httplib::Response& response) {
      response.set_redirect(prefix + "/");
    });
  }
  std::atomic<int> polls_to_trim = 0;
  server.set_logger(
      [&](const httplib::Request&, const httplib::Response&) { polls_to_trim = kPollsBeforeTrim; });
  on_ready(bind_port(server, listener));
  const std::jthread stopper([&](const std::stop_token& ended) {
    for (; !ended.stop_requested(); std::this_thread::sleep_for(kStopPoll)) {
      if (stop_requested() && server.is_running()) return server.stop();
      if (polls_to_trim == 0) continue;
      if (--polls_to_trim == 0) return_free_memory();
    }
  });
  if (!server.listen_after_bind()) throw Error("the server can no longer accept connections");
}

}  // namespace keima
