/// A loader's options, its state, and all of it that does not depend on the type of its batches.
///
///     const LoaderState state = loader.state();  // at any batch
///     other_loader.restore(state);               // its next loop gives the rest of that epoch
#pragma once

#include <cauce/core/error.hpp>
#include <cauce/data/dataset_info.hpp>
#include <cauce/data/samplers.hpp>

#include <chrono>
#include <filesystem>
#include <map>

namespace cauce {

class ArchiveReader;
class ArchiveWriter;
struct BatchRequest;

/// How a loader orders, cuts and prepares batches. Those from `workers` on never change what the batches
/// hold.
struct LoaderOptions {
  std::size_t batch_size = 1;              ///< The samples in a batch.
  bool shuffle = false;                    ///< A new order in each epoch: for a dataset, PyTorch's own.
  std::optional<Sampler> sampler = {};     ///< Chooses a dataset's samples, in place of `shuffle`.
  Seed seed = 0;                           ///< For the order and for augmentation.
  LastBatch last_batch = LastBatch::keep;  ///< What becomes of the samples left over.
  std::size_t shuffle_buffer = 10'000;     ///< How many samples a shuffled stream holds to choose from.
  /// Background threads. By default they start only if batches prove slow and the dataset is thread-safe.
  std::optional<std::size_t> workers = {};
  std::size_t prefetch = 2;  ///< How many batches each thread may be ahead of the loop.
  /// The longest wait for one batch. It needs a worker.
  std::optional<std::chrono::duration<double>> timeout = {};
};

/// The options that decide what the batches hold, by name.
using LoaderSettings = std::map<std::string, std::string>;

/// Where a loader stands. Batches that were prefetched but not delivered do not count.
struct LoaderState {
  std::size_t epoch = 0;         ///< The epoch under way, or else the next one, from 0.
  std::size_t batches = 0;       ///< The batches delivered in that epoch.
  std::size_t samples = 0;       ///< The samples in those batches.
  TorchGenerator generator{};    ///< As it was when that epoch began.
  LoaderSettings settings = {};  ///< Those of the loader.
  std::string fingerprint = {};  ///< That of its data.

  /// Writes it into a node of an archive, and reads it back.
  void save(ArchiveWriter archive) const;
  static LoaderState load(const ArchiveReader& archive);
  /// Writes it as a file of its own, and reads it back.
  void save(const std::filesystem::path& path) const;
  static LoaderState load(const std::filesystem::path& path);

  bool operator==(const LoaderState&) const = default;
};

/// Making a batch failed or took too long. What the dataset threw is nested in it.
class SampleError : public DataError {
 public:
  SampleError(Rows rows, std::string_view cause);
  /// The sample at fault, or all those of the batch if the dataset's batch method does not tell which.
  const Rows& rows() const { return *rows_; }

 private:
  std::shared_ptr<const Rows> rows_;
};

namespace detail {

/// A sample or a batch of any type.
using Erased = std::shared_ptr<void>;
/// Gives a stream's next sample, or null at its end.
using SampleReader = std::function<Erased()>;

/// Any dataset or stream.
struct Source {
  DatasetInfo info;
  std::function<void(Fingerprint&)> identify;
  /// Makes a batch. A stream is handed the samples that were read for it.
  std::function<Erased(const BatchRequest&, std::span<const Erased>)> make;
  std::optional<std::size_t> size = {};                      ///< Of a dataset.
  std::function<SampleReader(std::size_t start)> open = {};  ///< Of a stream.
};

}  // namespace detail

/// The base of every DataLoader. Use it from one thread at a time.
class Loader {
 public:
  Loader(Loader&&) noexcept;
  Loader& operator=(Loader&&) noexcept;
  /// Waits for the workers to finish the batches in hand.
  ~Loader();

  /// The options it was made with.
  const LoaderOptions& options() const;
  /// What its dataset says about itself.
  const DatasetInfo& info() const;
  /// The number of batches in a whole epoch; none for a stream.
  std::optional<std::size_t> batch_count() const;
  /// The sizes of the batches that the next loop will give; empty for a stream.
  std::vector<std::size_t> batch_sizes() const;

  /// The epoch under way, or else the next one, from 0.
  std::size_t epoch() const;
  /// The dataset's rows in the batch delivered last, or their positions in a stream.
  std::span<const std::size_t> rows() const;
  /// How long loops have waited for batches so far, in all.
  std::chrono::duration<double> waited() const;

  /// The options that decide what the batches hold.
  const LoaderSettings& settings() const;
  /// A digest of the data. The first call reads it; later ones are free.
  const std::string& fingerprint() const;
  /// Where it stands: inside a loop or after `break`, just past the last batch delivered.
  LoaderState state() const;
  /// Makes the next loop give the rest of the state's epoch. That is no batch at all if the state was taken
  /// inside the loop at its last batch. Throws DataError, naming each difference, if the state comes from
  /// other settings or data.
  void restore(const LoaderState& state);

 protected:
  Loader(detail::Source source, LoaderOptions options);
  /// Starts a loop, leaving any earlier one, and returns its number.
  std::size_t start_loop();
  /// That loop's next batch, or null at its end.
  detail::Erased next_batch(std::size_t loop);

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace cauce
