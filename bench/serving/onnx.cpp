// The peer at its best: one thread, and tensors that are made once and filled for each row.
#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include "requests.hpp"

namespace cauce::bench {
namespace {

class OnnxModel {
 public:
  explicit OnnxModel(const std::filesystem::path& path) : session_{environment_, path.c_str(), one_thread()} {
    for (std::size_t i = 0; i < inputs_.size(); ++i) inputs_[i] = tensor_for(session_.GetInputTypeInfo(i));
    probabilities_ = tensor_for(session_.GetOutputTypeInfo(1));
  }

  double probability(const Request& request, std::size_t label) {
    std::ranges::copy(request.numbers, inputs_[0].GetTensorMutableData<float>());
    for (std::size_t i = 0; i < request.texts.size(); ++i)
      inputs_[1].FillStringTensorElement(request.texts[i].c_str(), i);
    constexpr std::array input_names{"numbers", "texts"};
    constexpr std::array output_names{"probabilities"};
    session_.Run(run_options_, input_names.data(), inputs_.data(), inputs_.size(), output_names.data(),
                 &probabilities_, 1);
    return probabilities_.GetTensorData<float>()[label];
  }

 private:
  static Ort::SessionOptions one_thread() {
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetGraphOptimizationLevel(ORT_ENABLE_ALL);
    return options;
  }

  static Ort::Value tensor_for(const Ort::TypeInfo& type) {
    const auto info = type.GetTensorTypeAndShapeInfo();
    const std::array<std::int64_t, 2> shape{1, info.GetShape()[1]};
    return Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions{}, shape.data(), shape.size(),
                                    info.GetElementType());
  }

  Ort::Env environment_;
  Ort::Session session_;
  Ort::RunOptions run_options_;
  std::array<Ort::Value, 2> inputs_{Ort::Value{nullptr}, Ort::Value{nullptr}};
  Ort::Value probabilities_{nullptr};
};

Work row_by_row(const Input& input) {
  const auto model = std::make_shared<OnnxModel>(input.folder / "model.onnx");
  return serving(input, [model, requests = requests_of(input)](std::size_t row, std::size_t label) {
    return model->probability(requests[row], label);
  });
}

const Case row{"row", row_by_row};

}  // namespace
}  // namespace cauce::bench
