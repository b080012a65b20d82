/// The whole nn module: the Trainer, checkpoints, masked operations, weights, and networks as steps.
#pragma once

#include <cauce/nn/fused_step.hpp>
#include <cauce/nn/losses.hpp>
#include <cauce/nn/manifest.hpp>
#include <cauce/nn/masked.hpp>
#include <cauce/nn/mlp.hpp>
#include <cauce/nn/module_step.hpp>
#include <cauce/nn/network_file.hpp>
#include <cauce/nn/network_predictor.hpp>
#include <cauce/nn/networks.hpp>
#include <cauce/nn/randomness.hpp>
#include <cauce/nn/schedules.hpp>
#include <cauce/nn/steps.hpp>
#include <cauce/nn/trainer.hpp>
#include <cauce/nn/weights.hpp>
