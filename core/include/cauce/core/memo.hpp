/// Lets the fits of a search on one fold reuse what does not depend on their options.
///
///     const auto order = memo.get<SortOrder>("order", [&] { return SortOrder{task.features()}; });
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <typeindex>

namespace cauce {

/// Values by type and key, each made when first asked for. Safe to share between threads.
class Memo {
 public:
  /// The T under `key`, from `make()` if there is none yet.
  template <class T, class Make>
  std::shared_ptr<const T> get(const std::string& key, const Make& make) {
    const Key typed_key{typeid(T), key};
    {
      const std::scoped_lock lock{mutex_};
      if (const auto found = values_.find(typed_key); found != values_.end())
        return std::static_pointer_cast<const T>(found->second);
    }
    // No lock is held here: while `make` waits on the pool, its thread may pick up work that asks again.
    const std::shared_ptr<const void> made = std::make_shared<const T>(make());
    const std::scoped_lock lock{mutex_};
    return std::static_pointer_cast<const T>(values_.try_emplace(typed_key, made).first->second);
  }

 private:
  using Key = std::pair<std::type_index, std::string>;

  std::mutex mutex_;
  std::map<Key, std::shared_ptr<const void>> values_;
};

}  // namespace cauce
