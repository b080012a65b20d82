#include <cauce/core/progress_bar.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace cauce {
namespace {

std::string bar_text(const Progress& progress) {
  constexpr std::size_t width = 20;
  const std::size_t filled =
      std::min(width, width * progress.done / std::max<std::size_t>(progress.total, 1));
  return fmt::format("{} [{:-<{}}] {}/{}{}{}", progress.activity, std::string(filled, '#'), width,
                     progress.done, progress.total, progress.detail.empty() ? "" : "  ", progress.detail);
}

}  // namespace

ProgressBar::ProgressBar(std::FILE* stream) : stream_{stream}, is_terminal_{isatty(fileno(stream)) != 0} {}

ProgressBar::~ProgressBar() { erase_bar(); }

void ProgressBar::on_progress(const Progress& progress) {
  const std::scoped_lock lock{mutex_};
  if (progress.stopped_early || progress.done >= progress.total) {
    erase_bar();
    fmt::print(stream_, "{}{}\n", bar_text(progress), progress.stopped_early ? "  stopped early" : "");
    activity_.clear();
    return;
  }

  const Clock::time_point now = Clock::now();
  if (activity_ != progress.activity || progress.done < done_at_start_) {
    activity_ = progress.activity;
    done_at_start_ = progress.done;
    started_ = now;
  }
  if (!is_terminal_ || now - last_drawn_ < std::chrono::milliseconds{100}) return;

  erase_bar();
  fmt::print(stream_, "{}", bar_text(progress));
  if (progress.done > done_at_start_) {
    const auto each = (now - started_) / (progress.done - done_at_start_);
    const auto left =
        std::chrono::ceil<std::chrono::seconds>(each * (progress.total - progress.done)).count();
    fmt::print(stream_, "  {}:{:02} left", left / 60, left % 60);
  }
  std::fflush(stream_);
  bar_is_showing_ = true;
  last_drawn_ = now;
}

void ProgressBar::on_warning(std::string_view message) {
  const std::scoped_lock lock{mutex_};
  erase_bar();
  fmt::print(stream_, "warning: {}\n", message);
}

void ProgressBar::erase_bar() {
  if (bar_is_showing_) std::fputs("\r\x1b[K", stream_);
  bar_is_showing_ = false;
}

}  // namespace cauce
