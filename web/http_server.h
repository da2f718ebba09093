#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// The only part of the browser board that knows HTTP.
namespace keima {

constexpr size_t kMaxRequestBytes = 8 << 20;

// A request that would succeed at another time.
class BusyError : public Error {
 public:
  using Error::Error;
};

struct Client {
  std::string_view body;
  // Whether it has gone away, or the server is stopping.
  std::function<bool()> is_gone;
};

struct Reply {
  using Send = std::function<void(std::string_view)>;

  std::string type;
  std::string body = {};
  // Goes on sending once the handler has returned.
  std::function<void(const Send&)> stream = nullptr;
};

struct Route {
  enum class Method : uint8_t { get, post };

  Method method;
  std::string path;
  // Many run at once. What it throws reaches the client as {"error": …}.
  std::function<Reply(const Client&)> handle;
};

struct Listener {
  std::string host;
  int port = 0;                    // 0 is any that is free.
  int spare_ports = 0;             // How many of the following to try if it is taken.
  std::vector<std::string> names;  // By which it may be reached, besides localhost and addresses.
  std::string token = {};          // If there is one, every path must begin with it as a folder.
};

// Whether only this machine can reach that address. No name but "localhost" is trusted.
bool is_loopback(const std::string& host);
// One that cannot be guessed, whatever the seed.
std::string new_token();

// Serves until a stop is requested. Throws if it cannot listen.
void serve_http(const Listener& listener, const std::vector<Route>& routes,
                const std::function<void(int port)>& on_ready);

}  // namespace keima
