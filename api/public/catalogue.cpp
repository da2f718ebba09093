#include "api/public/catalogue.h"

#include <algorithm>
#include <array>

namespace keima {
namespace {

constexpr std::string_view kKataGoTraining =
    "https://media.katagotraining.org/uploaded/networks/models/kata1/";
constexpr std::string_view kKataGoTestModels =
    "https://raw.githubusercontent.com/lightvector/KataGo/v1.17.2/cpp/tests/models/";

constexpr std::string_view kNetworkLicencePage = "https://katagotraining.org/network_license/";
constexpr Licence kPublicDomain = {"CC0", kNetworkLicencePage};
constexpr Licence kNetworkLicence = {"MIT-style", kNetworkLicencePage};
constexpr Licence kRepositoryLicence = {
    "MIT", "https://github.com/lightvector/KataGo/blob/v1.17.2/LICENSE"};

// This gives a move of a few seconds some dozens of visits.
constexpr double kPlayableRate = 10;
// The largest network costs several times as much as the next for a small gain in rating, so it is
// picked only where visits are plentiful.
constexpr double kAmpleRate = 200;

constexpr std::array kPublicNetworks = {
    PublicNetwork{.name = "b7c96h3tfrs",
                  .summary = "A tiny transformer from KataGo's tests",
                  .folder_url = kKataGoTestModels,
                  .file_name = "b7c96h3tfrs-test5-cnorm.bin.gz",
                  .bytes = 3'033'068,
                  .sha256 = "e0c11d1d2532af0b89792605e4d9edcca15bf6a0589bf28b967e6358277941b8",
                  .licence = kRepositoryLicence,
                  .trunk = {.blocks = 7, .channels = 96, .heads = 3, .feed_forward = 256},
                  .slowness = 2},
    // katagoarchive.org has a file of this name and size, but with another SHA-256.
    PublicNetwork{.name = "b6c96",
                  .summary = "KataGo's 6x96, of the g170 run",
                  .folder_url = kKataGoTestModels,
                  .file_name = "g170-b6c96-s175395328-d26788732.bin.gz",
                  .bytes = 3'827'339,
                  .sha256 = "f5d32604e3675c480c7c8f6aa579a1ea857135628a0afccc8fa56330fbacd38d",
                  .licence = kPublicDomain,
                  .trunk = {.blocks = 6, .channels = 96},
                  .elo = 9'960},
    PublicNetwork{.name = "b10c128",
                  .summary = "KataGo's 10x128, of the g170 run",
                  .folder_url = "https://katagoarchive.org/g170/neuralnets/",
                  .file_name = "g170e-b10c128-s1141046784-d204142634.bin.gz",
                  .bytes = 11'138'361,
                  .sha256 = "1a8e05a4ea3fca20dab79410cbb566c760767fcdd2fa0b701cfe259a84cc8b04",
                  .licence = kPublicDomain,
                  .trunk = {.blocks = 10, .channels = 128},
                  .elo = 11'520,
                  .needed_rate = kPlayableRate},
    PublicNetwork{.name = "b18c384nbt",
                  .summary = "KataGo's 18 nested blocks",
                  .folder_url = kKataGoTraining,
                  .file_name = "kata1-b18c384nbt-s9996604416-d4316597426.bin.gz",
                  .bytes = 97'898'094,
                  .sha256 = "9d7a6afed8ff5b74894727e156f04f0cd36060a24824892008fbb6e0cba51f1d",
                  .licence = kNetworkLicence,
                  .trunk = {.blocks = 18, .channels = 384, .bottleneck = 192},
                  .slowness = 10,
                  .elo = 13'620,
                  .needed_rate = kPlayableRate},
    PublicNetwork{
        .name = "b10c384h6nbttflrs",
        .summary = "KataGo's small transformer",
        .folder_url = "https://github.com/lightvector/KataGo/releases/download/v1.17.1/",
        .file_name = "b10c384h6nbttflrs.bin.gz",
        .bytes = 38'245'488,
        .sha256 = "0ba27eced5180b3e3d0b898b280c541112989765e789d1eb6cd0d31b2b2c1229",
        .licence = kNetworkLicence,
        .trunk =
            {.blocks = 10, .channels = 384, .bottleneck = 192, .heads = 6, .feed_forward = 512},
        .slowness = 20,
        .elo = 13'710,
        .needed_rate = kPlayableRate},
    PublicNetwork{.name = "b28c512nbt",
                  .summary = "KataGo's 28 nested blocks",
                  .folder_url = kKataGoTraining,
                  .file_name = "kata1-b28c512nbt-s8209287936-d4596492266.bin.gz",
                  .bytes = 271'379'670,
                  .sha256 = "98cc831c49753972f5afb8e2132d6bcfcecaddaf479f1021c46ab722322e77da",
                  .licence = kNetworkLicence,
                  .trunk = {.blocks = 28, .channels = 512, .bottleneck = 256},
                  .slowness = 40,
                  .elo = 14'160,
                  .needed_rate = kAmpleRate}};

}  // namespace

std::span<const PublicNetwork> public_networks() { return kPublicNetworks; }

const PublicNetwork* find_public_network(std::string_view name) {
  const auto index =
      std::ranges::find(kPublicNetworks, name, &PublicNetwork::name) - kPublicNetworks.begin();
  return index == std::ssize(kPublicNetworks) ? nullptr : &kPublicNetworks[index];
}

const PublicNetwork* best_public_network(
    const std::function<double(const PublicNetwork&)>& rate_of) {
  for (size_t index = kPublicNetworks.size(); index-- > 0;) {
    const PublicNetwork& network = kPublicNetworks[index];
    if (network.needed_rate && rate_of(network) >= *network.needed_rate) return &network;
  }
  return nullptr;
}

}  // namespace keima
