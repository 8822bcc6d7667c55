#pragma once

#include <functional>
#include <list>
#include <string>
#include <string_view>

#include "roofcast/job/recorder/messages.hpp"

namespace roofcast::recorder {

/// The program's processes arrive at this socket, which lies in a private folder.
class Server {
 public:
  /// Takes a process's number and its message, and returns the reply.
  using Take = std::function<std::string(int, const messages::Envelope&, std::string_view tail)>;

  explicit Server(const std::string& path);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  Server(Server&&) = delete;
  Server& operator=(Server&&) = delete;

  /// Passes on what has come, after waiting up to so long for something. Returns whether anything had.
  bool serve(int milliseconds, const Take& take);

  [[nodiscard]] bool has_clients() const { return !clients_.empty(); }

 private:
  struct Client {
    int socket = -1;
    int number = 0;
    std::string unread{};
  };
  static bool read_from(Client& client, const Take& take);

  int socket_;
  std::list<Client> clients_;
  int arrivals_ = 0;
};

}  // namespace roofcast::recorder
