#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>

#include <array>

#include "session.hpp"

namespace cauce {
namespace {

int fail(const char* cause, int exit_code) {
  std::fprintf(stderr, "error: %s\n", cause);
  return exit_code;
}

}  // namespace

int run_command_line(int argc, char** argv, const Program& program) try {
  std::variant<cli::Request, int> parsed = cli::parse_arguments(argc, argv);
  if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;

  cli::Session session{std::get<cli::Request>(std::move(parsed)), program};
  const ObserverScope scope{session};
  std::optional<ThreadLimit> limit;
  if (session.request.threads) limit.emplace(*session.request.threads);
  constexpr std::array commands{cli::fit,     cli::cross_validate, cli::search,  cli::train,
                                cli::predict, cli::evaluate,       cli::inspect, cli::list_options};
  commands.at(static_cast<std::size_t>(session.request.command))(session);
  return 0;
} catch (const OptionError& error) {
  return fail(error.what(), 2);
} catch (const std::bad_alloc&) {
  return fail("there is not enough memory", 1);
} catch (const std::exception& error) {
  return fail(error.what(), 1);
}

}  // namespace cauce
