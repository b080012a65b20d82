#include <cauce/core/error.hpp>
#include <cauce/nn/mlp.hpp>
#include <cauce/nn/randomness.hpp>

#include <torch/optim/adam.h>
#include <torch/optim/sgd.h>

#include "steps/fitting.hpp"
#include "steps/perceptron.hpp"

namespace cauce {
namespace {

namespace optim = torch::optim;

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
PerceptronShape checked_architecture(const MLP<K>& mlp, const Encoding& encoding) {
  PerceptronShape architecture{mlp.hidden_layer_sizes, mlp.activation, mlp.dropout, mlp.batch_norm};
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
ModuleTraining plan_of(const MLP<K>& mlp) {
  return {.batch_size = mlp.batch_size,
          .max_iter = mlp.max_iter,
          .tol = mlp.tol,
          .n_iter_no_change = mlp.n_iter_no_change,
          .early_stopping = mlp.early_stopping,
          .validation_fraction = mlp.validation_fraction,
          .validation_by = mlp.validation_by,
          .seed = mlp.seed};
}

template <Kind K>
Table train(const MLP<K>& mlp, Perceptron& perceptron, const Fitting& fitting) {
  PerceptronModule module{perceptron};
  const double rate = mlp.learning_rate_init;
  const double l2 = mlp.alpha / fitting.batch_size();
  const auto optimizer =
      mlp.solver == MLPSolver::adam
          ? module.optimizer<optim::Adam>(optim::AdamOptions{rate}, l2)
          : module.optimizer<optim::SGD>(
                optim::SGDOptions{rate}.momentum(mlp.momentum).nesterov(mlp.momentum > 0), l2);
  return fitting.train(module, *optimizer, [&](const at::Tensor& rows) { return module.loss(rows); }, false);
}

}  // namespace

template <Kind K>
void MLP<K>::declare(Options& options) {
  options.add("hidden_layer_sizes", hidden_layer_sizes, at_least(1), "The width of each hidden layer");
  options.add("activation", activation, {"identity", "logistic", "tanh", "relu"},
              "What follows each hidden layer");
  options.add("solver", solver, {"adam", "sgd"}, "How the weights follow their gradient");
  options.add("alpha", alpha, at_least(0), "The strength of the L2 penalty");
  options.add("momentum", momentum, at_least(0).below(1), "Nesterov's momentum, for the solver sgd");
  options.add("dropout", dropout, at_least(0).below(1), "The share of hidden outputs zeroed in training");
  options.add("batch_norm", batch_norm, "Normalise each hidden layer's sums");
  options.add("embedding_size", embedding_size, at_least(1).up_to(4096),
              "The length of a category's vector; none grows with its levels, to 32");
  options.add("embedding_layer", embedding_layer,
              "The layer that transform gives; none is the last hidden one");
  if constexpr (K != Kind::regressor) declare_class_weight(options, class_weight);
  declare_training(options, *this);
}

template <Kind K>
DenseNetwork MLP<K>::learn(const Task& task) const {
  const bool has_classes = learns_classes(task, K, name);
  if (!has_classes && class_weight != "none")
    throw OptionError{"class_weight is set, but the target '{}' is a quantity", task.roles().target};
  const Encoding encoding = Encoding::of(task, has_classes, widest_one_hot, embedding_size);
  Perceptron perceptron{encoding, checked_architecture(*this, encoding), Random{~seed}};
  const Array<double> row_shares = has_classes ? row_weights(task, class_weight) : task.weights();
  Table history = train(*this, perceptron, Fitting{task, encoding, row_shares, plan_of(*this), name});
  DenseNetwork::Weights weights = perceptron.weights();
  weights.embedding_layer = embedding_layer.value_or(std::max<std::size_t>(hidden_layer_sizes.size(), 1) - 1);
  return {std::move(weights), std::move(history)};
}

template struct MLP<Kind::classifier>;
template struct MLP<Kind::regressor>;
template struct MLP<Kind::transformer>;

}  // namespace cauce
