// The process `eggvn plugin --serve`, which makes all decisions. `src/cli/plugin.rs` has the protocol.

#pragma once

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "llvm/Support/Errno.h"
#include "llvm/Support/Error.h"

extern char **environ;

namespace eggvn {
using namespace llvm;

class Server {
  pid_t Process = 0;
  int Socket = -1;

public:
  Server() = default;
  Server(const Server &) = delete;

  // The end of its input tells the process to write its statistics.
  ~Server() {
    if (Process != 0) {
      close(Socket);
      sys::RetryAfterSignal(-1, waitpid, Process, nullptr, 0);
    }
  }

  // The process starts with the first question.
  Expected<std::string> ask(StringRef Question, StringRef Passes, StringRef Module) {
    if (Process == 0 && !start())
      return failure("cannot run " + Twine(EggvnPath) + ": " + sys::StrError());
    std::string Verdict, Answer;
    if (!send(Question) || !send(Passes) || !send(Module) || !receive(Verdict) || !receive(Answer))
      return failure(Twine(EggvnPath) + " has ended without an answer");
    if (Verdict != "ok")
      return failure(Answer);
    return Answer;
  }

private:
  static Error failure(const Twine &Cause) { return createStringError(inconvertibleErrorCode(), Cause); }

  bool start() {
    int Ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
      return false;
    posix_spawn_file_actions_t Actions;
    posix_spawn_file_actions_init(&Actions);
    posix_spawn_file_actions_adddup2(&Actions, Ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&Actions, Ends[1], STDOUT_FILENO);
    const char *Words[] = {EggvnPath, "plugin", "--serve", nullptr};
    const int Fault = posix_spawn(&Process, EggvnPath, &Actions, nullptr, const_cast<char **>(Words), environ);
    posix_spawn_file_actions_destroy(&Actions);
    close(Ends[1]);
    Socket = Ends[0];
    if (Fault != 0) {
      close(Socket);
      Process = 0;
      errno = Fault;
    }
    return Fault == 0;
  }

  bool send(StringRef Text) {
    const uint64_t Size = Text.size();
    return sendBytes(reinterpret_cast<const char *>(&Size), sizeof Size) && sendBytes(Text.data(), Size);
  }

  bool receive(std::string &Text) {
    uint64_t Size;
    if (!receiveBytes(reinterpret_cast<char *>(&Size), sizeof Size))
      return false;
    Text.resize(Size);
    return receiveBytes(Text.data(), Size);
  }

  bool sendBytes(const char *Next, size_t Left) {
    for (ssize_t Done; Left > 0; Next += Done, Left -= Done)
      if ((Done = sys::RetryAfterSignal(-1, ::send, Socket, Next, Left, MSG_NOSIGNAL)) <= 0)
        return false;
    return true;
  }

  bool receiveBytes(char *Next, size_t Left) {
    for (ssize_t Done; Left > 0; Next += Done, Left -= Done)
      if ((Done = sys::RetryAfterSignal(-1, ::read, Socket, Next, Left)) <= 0)
        return false;
    return true;
  }
};

} // namespace eggvn
