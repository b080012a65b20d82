#include <cauce/data/tensor_dataset.hpp>
#include <cauce/nn/mlp.hpp>
#include <cauce/nn/randomness.hpp>
#include <cauce/nn/trainer.hpp>

#include <torch/optim/adam.h>
#include <torch/optim/sgd.h>

#include "mlp/holdout.hpp"
#include "mlp/perceptron.hpp"

namespace cauce {
namespace {

namespace optim = torch::optim;
using Batch = std::tuple<at::Tensor>;

constexpr std::size_t validation_batch_size = 256;

at::Tensor tensor_over(std::vector<float>& values) {
  return at::from_blob(values.data(), static_cast<std::int64_t>(values.size()), at::kFloat);
}

/// Shows a Perceptron to the Trainer as a module whose tensors are over the perceptron's memory.
class PerceptronModule : public torch::nn::Module, public KeyedRandomness {
 public:
  explicit PerceptronModule(Perceptron& perceptron)
      : perceptron_{perceptron},
        weights_{register_parameter("weights", tensor_over(perceptron.penalized().values))},
        biases_{register_parameter("biases", tensor_over(perceptron.unpenalized().values))},
        of_weights_{tensor_over(perceptron.penalized().gradients)},
        of_biases_{tensor_over(perceptron.unpenalized().gradients)} {
    if (!perceptron.running().empty()) register_buffer("running", tensor_over(perceptron.running()));
  }

  BatchLoss loss(const at::Tensor& rows) {
    const auto [mean, weight] =
        perceptron_.forward({rows.const_data_ptr<float>(), static_cast<std::size_t>(rows.numel())},
                            is_training() ? &random : nullptr);
    *loss_.mutable_data_ptr<double>() = mean;
    // The scale is always 1, because batches are not accumulated.
    return {.value = loss_, .weight = weight, .backward = [this](double /*scale*/) {
              perceptron_.backward();
              weights_.mutable_grad() = of_weights_;
              biases_.mutable_grad() = of_biases_;
            }};
  }

  /// An optimiser that penalises the weights alone.
  template <class Optimizer, class Settings>
  std::unique_ptr<optim::Optimizer> optimizer(const Settings& settings, double l2) const {
    auto made = std::make_unique<Optimizer>(
        std::vector<optim::OptimizerParamGroup>{std::vector{weights_}, std::vector{biases_}}, settings);
    static_cast<Settings&>(made->param_groups().front().options()).weight_decay(l2);
    return made;
  }

 private:
  Perceptron& perceptron_;
  at::Tensor weights_;
  at::Tensor biases_;
  at::Tensor of_weights_;
  at::Tensor of_biases_;
  at::Tensor loss_ = at::empty({}, at::kDouble);
};

template <Kind K>
bool predicts_classes(const Task& task) {
  if constexpr (K != Kind::transformer) return K == Kind::classifier;
  const bool has_classes =
      !is_numeric(task.target().type()) || task.roles().problem == Problem::classification;
  if (has_classes && task.labels().classes.size() < 2)
    throw DataError{"the target '{}' has only one class; {} needs two or more", task.roles().target,
                    MLP<K>::name};
  return has_classes;
}

/// The task with its problem set to what is learned, which the split then follows.
Task posed(const Task& task, bool has_classes) {
  Roles roles = task.roles();
  roles.problem = has_classes ? Problem::classification : Problem::regression;
  if (roles.problem == task.roles().problem) return task;
  roles.positive.clear();
  return {task.table(), roles};
}

template <Kind K>
Architecture checked_architecture(const MLP<K>& mlp, const Encoding& encoding) {
  Architecture architecture{mlp.hidden_layer_sizes, mlp.activation, mlp.dropout, mlp.batch_norm};
  if (encoding.inputs() == 0) throw DataError{"there are no features to fit {} on", mlp.name};
  if (const double count = architecture.weight_count(encoding); count > mlp.max_weights)
    throw OptionError{"{} would have {:.0f} weights; the limit is {}", mlp.name, count, mlp.max_weights};
  if (mlp.batch_norm && mlp.batch_size == 1) throw OptionError{"batch_norm needs a batch_size of at least 2"};
  if (mlp.embedding_layer.value_or(0) > mlp.hidden_layer_sizes.size()) {
    throw OptionError{"embedding_layer must be from 0 to {}; found {}", mlp.hidden_layer_sizes.size(),
                      *mlp.embedding_layer};
  }
  return architecture;
}

template <Kind K>
History train(const MLP<K>& mlp, Perceptron& perceptron, const at::Tensor& rows, const Fold& fold) {
  const std::size_t batch_size =
      std::min(mlp.batch_size.value_or(usual_batch_size(fold.train.size())), fold.train.size());
  const auto loader_of = [&](const Rows& subset, std::size_t size) {
    return DataLoader{TensorDataset{rows},
                      {.batch_size = size,
                       .sampler = SubsetRandomSampler{subset},
                       .seed = mlp.seed,
                       .last_batch = mlp.batch_norm ? LastBatch::merge : LastBatch::keep,
                       .workers = 0}};
  };
  const auto module = std::make_shared<PerceptronModule>(perceptron);
  const double rate = mlp.learning_rate_init;
  const double l2 = mlp.alpha / batch_size;
  const auto optimizer =
      mlp.solver == MLPSolver::adam
          ? module->optimizer<optim::Adam>(optim::AdamOptions{rate}, l2)
          : module->optimizer<optim::SGD>(
                optim::SGDOptions{rate}.momentum(mlp.momentum).nesterov(mlp.momentum > 0), l2);
  Trainer trainer{module,
                  *optimizer,
                  [&](const Batch& batch) { return module->loss(std::get<0>(batch)); },
                  {.epochs = mlp.max_iter,
                   .patience = mlp.n_iter_no_change,
                   .min_delta = mlp.tol,
                   .seed = mlp.seed,
                   .uses_global_generator = false}};
  DataLoader training = loader_of(fold.train, batch_size);
  if (fold.test.empty()) return trainer.fit(training);
  DataLoader validation = loader_of(fold.test, validation_batch_size);
  return trainer.fit(training, validation);
}

}  // namespace

template <Kind K>
void MLP<K>::declare(Options& options) {
  options.add("hidden_layer_sizes", hidden_layer_sizes, at_least(1), "The width of each hidden layer");
  options.add("activation", activation, {"identity", "logistic", "tanh", "relu"},
              "What follows each hidden layer");
  options.add("solver", solver, {"adam", "sgd"}, "How the weights follow their gradient");
  options.add("alpha", alpha, at_least(0), "The strength of the L2 penalty");
  options.add("batch_size", batch_size, at_least(1), "Rows to a step; none is a 16th of them, from 8 to 200");
  options.add("learning_rate_init", learning_rate_init, above(0), "The step size");
  options.add("momentum", momentum, at_least(0).below(1), "Nesterov's momentum, for the solver sgd");
  options.add("max_iter", max_iter, at_least(1), "The most epochs");
  options.add("tol", tol, at_least(0), "The least fall in the loss that is an improvement");
  options.add("n_iter_no_change", n_iter_no_change, at_least(1), "Stop after this many epochs without one");
  options.add("early_stopping", early_stopping, "Judge epochs by held-out rows, not by the training loss");
  options.add("validation_fraction", validation_fraction, above(0).below(1), "The share of rows held out");
  options.add("validation_split", validation_split, {"roles", "chance", "classes", "group", "time"},
              "What holding them out respects");
  options.add("dropout", dropout, at_least(0).below(1), "The share of hidden outputs zeroed in training");
  options.add("batch_norm", batch_norm, "Normalise each hidden layer's sums");
  options.add("embedding_size", embedding_size, at_least(1).up_to(4096),
              "The length of a category's vector; none grows with its levels, to 32");
  options.add("embedding_layer", embedding_layer,
              "The layer that transform gives; none is the last hidden one");
  if constexpr (K != Kind::regressor) declare_class_weight(options, class_weight);
  options.add("seed", seed, "Seeds the split, the first weights, the order and dropout");
}

template <Kind K>
DenseNetwork MLP<K>::learn(const Task& task) const {
  const bool has_classes = predicts_classes<K>(task);
  if (!has_classes && class_weight != "none")
    throw OptionError{"class_weight is set, but the target '{}' is a quantity", task.roles().target};
  const Encoding encoding = Encoding::of(task, has_classes, widest_one_hot, embedding_size);
  Perceptron perceptron{encoding, checked_architecture(*this, encoding), Random{~seed}};
  const Fold fold =
      hold_out(posed(task, has_classes), early_stopping ? std::optional{validation_fraction} : std::nullopt,
               validation_split, seed, name);
  const at::Tensor rows =
      view_tensor(encoding.rows_of(task, has_classes ? row_weights(task, class_weight) : task.weights()),
                  {static_cast<std::int64_t>(task.rows()), static_cast<std::int64_t>(encoding.width())});

  const History history = train(*this, perceptron, rows, fold);
  DenseNetwork::Weights weights = perceptron.weights();
  weights.embedding_layer = embedding_layer.value_or(std::max<std::size_t>(hidden_layer_sizes.size(), 1) - 1);
  return {std::move(weights), history.table.drop({"learning_rate"})};
}

template struct MLP<Kind::classifier>;
template struct MLP<Kind::regressor>;
template struct MLP<Kind::transformer>;

}  // namespace cauce
