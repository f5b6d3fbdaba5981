#include "child.h"

#include <csignal>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace metal2vulkan::differential {

Child::Child(std::vector<std::string> command) {
  int requests[2];
  int replies[2];
  if (pipe(requests) != 0 || pipe(replies) != 0 || (process_ = fork()) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start " + command.front());
  if (process_ == 0) {
#ifdef __linux__
    // A shader that hangs would keep it from seeing its input close.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    dup2(requests[0], STDIN_FILENO);
    dup2(replies[1], STDOUT_FILENO);
    for (int descriptor = STDERR_FILENO + 1; descriptor <= std::max(replies[1], requests[1]);
         ++descriptor)
      close(descriptor);
    std::vector<char*> words;
    for (std::string& word : command)
      words.push_back(word.data());
    words.push_back(nullptr);
    execvp(words.front(), words.data());
    _exit(1);
  }
  close(requests[0]);
  close(replies[1]);
  requests_ = fdopen(requests[1], "w");
  replies_ = fdopen(replies[0], "r");
  std::signal(SIGPIPE, SIG_IGN);
}

Child::~Child() {
  kill(process_, SIGKILL);
  fclose(requests_);
  fclose(replies_);
  waitpid(process_, nullptr, 0);
}

Message Child::ask(Message message) {
  nlohmann::json& lengths = message.json["blobs"] = nlohmann::json::array();
  for (const reference::Bytes& blob : message.blobs)
    lengths.push_back(blob.size());
  fputs((message.json.dump() + "\n").c_str(), requests_);
  for (const reference::Bytes& blob : message.blobs)
    fwrite(blob.data(), 1, blob.size(), requests_);
  fflush(requests_);

  std::string line;
  for (int letter = 0; (letter = getc(replies_)) != '\n'; line.push_back(static_cast<char>(letter)))
    if (letter == EOF)
      throw std::runtime_error("the device's process ended");
  Message reply{nlohmann::json::parse(line), {}};
  for (const size_t length : reply.json.at("blobs"))
    if (fread(reply.blobs.emplace_back(length).data(), 1, length, replies_) != length)
      throw std::runtime_error("the device's process ended inside a reply");
  return reply;
}

} // namespace metal2vulkan::differential
