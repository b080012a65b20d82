/// Datasets, samplers, the loader, sequences, images and augmentation.
#pragma once

#include <cauce/core.hpp>
#include <cauce/data/data_loader.hpp>
#include <cauce/data/geometry.hpp>
#include <cauce/data/image_bytes.hpp>
#include <cauce/data/mixing.hpp>
#include <cauce/data/packing.hpp>
#include <cauce/data/sequence_dataset.hpp>
#include <cauce/data/table_dataset.hpp>
#include <cauce/data/table_stream.hpp>
#include <cauce/data/tensor_dataset.hpp>
#include <cauce/data/tensors.hpp>
#include <cauce/data/transformed.hpp>
#include <cauce/data/views.hpp>
#include <cauce/data/window_dataset.hpp>
