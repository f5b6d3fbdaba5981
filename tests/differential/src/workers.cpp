#include "workers.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <iostream>
#include <utility>

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

namespace metal2vulkan::differential {
namespace {

/// Takes every `processes`th index.
struct Worker {
  size_t next = 0;
  pid_t process = 0;
  int pipe = -1;
  std::string received;
};

void start(Worker& worker, size_t count, const WorkerSettings& settings,
           const std::function<Verdict(size_t)>& work) {
  int ends[2];
  std::cout.flush();
  if (pipe(ends) != 0 || (worker.process = fork()) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  if (worker.process != 0) {
    close(ends[1]);
    worker.pipe = ends[0];
    worker.received.clear();
    return;
  }
  close(ends[0]);
  for (size_t index = worker.next; index < count; index += settings.processes) {
    alarm(settings.secondsPerEntry);
    const std::string line = toLine(work(index));
    std::cout.flush();
    if (write(ends[1], line.data(), line.size()) != static_cast<ssize_t>(line.size()))
      _exit(1);
  }
  _exit(0);
}

Verdict verdictOfDeath(int status) {
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
    return {.status = Status::Failed, .reason = "timed out"};
  const std::string cause = WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                                : "status " + std::to_string(WEXITSTATUS(status));
  return {.status = Status::Failed, .reason = "crashed: " + cause};
}

} // namespace

void runInWorkers(size_t count, const WorkerSettings& settings,
                  const std::function<Verdict(size_t)>& work,
                  const std::function<void(size_t, const Verdict&)>& done) {
  std::vector<Worker> workers(std::min(settings.processes, count));
  for (size_t index = 0; index < workers.size(); ++index) {
    workers[index].next = index;
    start(workers[index], count, settings, work);
  }
  const auto finish = [&](Worker& worker, const Verdict& verdict) {
    done(worker.next, verdict);
    worker.next += settings.processes;
  };
  while (std::ranges::any_of(workers, [](const Worker& worker) { return worker.pipe >= 0; })) {
    std::vector<pollfd> pipes;
    for (const Worker& worker : workers)
      pipes.push_back({worker.pipe, POLLIN, 0});
    poll(pipes.data(), pipes.size(), -1);
    for (size_t index = 0; index < workers.size(); ++index) {
      Worker& worker = workers[index];
      if (pipes[index].revents == 0)
        continue;
      char chunk[4096];
      const ssize_t size = read(worker.pipe, chunk, sizeof(chunk));
      worker.received.append(chunk, std::max<ssize_t>(size, 0));
      for (size_t end = 0; (end = worker.received.find('\n')) != std::string::npos;
           worker.received.erase(0, end + 1))
        finish(worker, verdictFromLine(worker.received.substr(0, end)));
      if (size > 0)
        continue;
      int status = 0;
      close(std::exchange(worker.pipe, -1));
      waitpid(worker.process, &status, 0);
      if (worker.next < count)
        finish(worker, verdictOfDeath(status));
      if (worker.next < count)
        start(worker, count, settings, work);
    }
  }
}

} // namespace metal2vulkan::differential
