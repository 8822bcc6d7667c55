#include "roofcast/job/recorder/server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>
#include <vector>

#include "roofcast/base/format.hpp"

namespace roofcast::recorder {
namespace {

int closed_on_exec(int descriptor) {
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return descriptor;
}

}  // namespace

Server::Server(const std::string& path) : socket_(closed_on_exec(socket(AF_UNIX, SOCK_STREAM, 0))) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  errno = ENAMETOOLONG;
  if (path.copy(address.sun_path, sizeof address.sun_path - 1) == path.size() &&
      bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      listen(socket_, SOMAXCONN) == 0)
    return;
  const std::string problem = std::generic_category().message(errno);
  close(socket_);
  fail("cannot make the socket {}: {}; set TMPDIR to another folder", path, problem);
}

Server::~Server() {
  for (const Client& client : clients_) close(client.socket);
  close(socket_);
}

/// Returns false once the process has gone.
bool Server::read_from(Client& client, const Take& take) {
  constexpr std::size_t envelope_bytes = sizeof(messages::Envelope);
  std::array<char, 256 << 10> part;
  const ssize_t count = read(client.socket, part.data(), part.size());
  if (count <= 0) return count < 0 && errno == EINTR;
  client.unread.append(part.data(), count);
  std::size_t done = 0, wanted = 0;
  for (messages::Envelope envelope; client.unread.size() - done >= envelope_bytes; done += wanted) {
    std::memcpy(&envelope, client.unread.data() + done, envelope_bytes);
    wanted = envelope_bytes + envelope.tail_bytes;
    if (client.unread.size() - done < wanted) break;
    const std::string reply = take(client.number, envelope,
                                   std::string_view(client.unread).substr(done + envelope_bytes, envelope.tail_bytes));
    for (std::string_view rest = reply; !rest.empty();) {
      const ssize_t sent = send(client.socket, rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) break;
      rest.remove_prefix(std::max<ssize_t>(sent, 0));
    }
  }
  client.unread.erase(0, done);
  if (client.unread.empty() && client.unread.capacity() > 2 * part.size()) client.unread.shrink_to_fit(), wanted = 0;
  client.unread.reserve(wanted + part.size());
  return true;
}

bool Server::serve(int milliseconds, const Take& take) {
  std::vector<pollfd> watched{{socket_, POLLIN, 0}};
  for (const Client& client : clients_) watched.push_back({client.socket, POLLIN, 0});
  if (poll(watched.data(), watched.size(), milliseconds) <= 0) return false;
  auto client = clients_.begin();
  for (std::size_t i = 1; i < watched.size(); ++i) {
    const bool stays = watched[i].revents == 0 || read_from(*client, take);
    if (!stays) close(client->socket);
    client = stays ? std::next(client) : clients_.erase(client);
  }
  if (watched.front().revents != 0) {
    if (const int arrived = accept(socket_, nullptr, nullptr); arrived >= 0)
      clients_.push_back({closed_on_exec(arrived), arrivals_++});
  }
  return true;
}

}  // namespace roofcast::recorder
