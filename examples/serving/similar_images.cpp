// Embeds an image, and lists the nearest ones in a gallery.
//
//     digits run
//     similar_images run/digits.cauce run/gallery.cauce seven.png
#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/nn/network_predictor.hpp>
#include <cauce/tabular/dense_network.hpp>
#include <cauce/tabular/neighbors.hpp>

using namespace cauce;

int main(int argc, char** argv) try {
  if (argc != 4) throw OptionError{"usage: similar_images NETWORK GALLERY IMAGE"};
  const NetworkPredictor predictor{argv[1]};
  const Model gallery = load_model(argv[2]);
  const Array<std::byte> image = read_file(argv[3]);

  const std::vector<float> vector = predictor.embed(std::span{image});
  fmt::print("{}",
             to_csv(kneighbors(gallery, embedding_table(vector, vector.size())).table().drop({"query"})));
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
