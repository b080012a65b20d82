/// LibTorch's own optimisers, stepped in one pass over each parameter. The Trainer does this by itself.
///
///     loss.backward();
///     fused_step(adam);  // in place of adam.step()
#pragma once

namespace torch::optim {
class Optimizer;
}

namespace cauce {

/// Takes the step that `optimizer.step()` would, within rounding, and leaves the same state behind.
///
/// It is fused for Adam, AdamW and SGD on dense float32 CPU parameters; anything else steps as usual.
void fused_step(torch::optim::Optimizer& optimizer);

}  // namespace cauce
