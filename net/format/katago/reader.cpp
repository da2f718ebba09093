#include "net/format/katago/reader.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "net/format/katago/blocks.h"
#include "net/graph/katago_format.h"

namespace keima::katago {
namespace {

constexpr int kOldestVersion = 8;
constexpr int kNewestVersion = 17;
constexpr int kAny = std::numeric_limits<int>::max();
// Trained weights pack to a third of their size at best.
constexpr int64_t kLargestPackingRatio = 20;
constexpr int64_t kAlwaysUnpacked = 64 << 20;
constexpr float kDefaultLeadUnit = 20;
constexpr float kOptimism = 0.2F;  // As at the root of KataGo's search, and in its kata-raw-nn.
constexpr float kImpossibleLogit = -1e4F;

class Reader {
 public:
  Reader(Tokens& tokens, int version, Model& model)
      : tokens_(tokens),
        version_(version),
        model_(model),
        layers_(tokens, version, model),
        blocks_(tokens, layers_) {}

  void read() {
    try {
      header();
      const int features = trunk();
      policy_head(features);
      value_head(features);
      tokens_.finish();
    } catch (const NewerFormatError& error) {
      throw NewerFormatError("{}, at {}", error.what(), layers_.place());
    } catch (const Error& error) {
      throw Error("{}, at {}", error.what(), layers_.place());
    }
  }

 private:
  void reserved_options(int count) {
    for (int index = 0; index < count; ++index) {
      if (const std::string word = tokens_.word(); word != "0")
        throw NewerFormatError("it sets an option of a later KataGo to '{}'", shown(word));
    }
  }

  void header() {
    planes_ = layers_.add(
        {"planes", Op::planes, {}, tokens_.whole("the number of planes", kPlanes, kPlanes)});
    globals_ = layers_.add(
        {"globals", Op::globals, {}, tokens_.whole("the number of globals", kGlobals, kGlobals)});
    for (int index = 0; index < 7 && version_ >= 13; ++index) {
      const float unit = tokens_.positive("an output's unit");
      if (index == 3) lead_unit_ = unit;
    }
    if (version_ < 15) return;
    if (tokens_.whole("the version of the extra input", 0, kAny) != 0) {
      throw NewerFormatError(
          "Keima cannot give a human-style network its extra input, the players' ranks and the "
          "game's date");
    }
    if (tokens_.whole("the flag for pass-alive areas", 0, 1) != 0)
      model_.encoder = kSuicideProofFeatures;
    reserved_options(6);
  }

  int trunk() {
    layers_.read_name();
    const int count = tokens_.whole("the number of blocks", 1, kMaxNodes);
    // The layers state these widths again.
    for (int index = 0; index < 5; ++index) tokens_.whole("a width", 0, kAny);
    bool ends_with_rms_norm = false;
    if (version_ >= 15) {
      const int kind = tokens_.whole("the kind of the last norm", 0, kAny);
      if (kind > 1) throw NewerFormatError("Keima cannot run a last norm of kind {}", kind);
      ends_with_rms_norm = kind == 1;
      reserved_options(5);
    }
    const int stem = blocks_.with_board_bias("stem", layers_.conv("stem.conv", planes_), globals_);
    const int top = blocks_.stack("", stem, count);
    // KataGo's names count an attention block and its feed-forward block as one.
    const auto is_outer_attention = [](const Node& node) {
      return node.op == Op::attention && std::ranges::count(node.name, '.') == 1;
    };
    model_.notes["blocks"] =
        std::to_string(count - std::ranges::count_if(model_.nodes, is_outer_attention));
    model_.notes["channels"] = std::to_string(layers_.width(top));
    if (!ends_with_rms_norm) return blocks_.norm_and_activation("trunk", top);
    return layers_.activation("trunk.activation", layers_.final_rms_norm("trunk.norm", top));
  }

  // The first of the head's policies is the ordinary one, and any second is optimistic.
  void policy_head(int features) {
    layers_.read_name();
    int policies = version_ >= 12 ? 2 : 1;
    if (version_ == 16) policies = 4;
    if (version_ >= 17) {
      policies = tokens_.whole("the number of policies", 1, kMaxChannels);
      reserved_options(3);
    }
    std::vector<float> blend(policies);
    blend[0] = policies > 1 ? 1 - kOptimism : 1;
    if (policies > 1) blend[1] = kOptimism;
    const int local = layers_.conv("policy.conv", features);
    const int pooled = blocks_.pooled("policy.board", features, Op::sized_pool);
    const int hidden = blocks_.norm_and_activation(
        "policy", blocks_.with_board_bias("policy.board", local, pooled));
    output("policy", layers_.mix_outputs(layers_.conv("policy.out", hidden), {blend}));
    const int pass = version_ >= 15 ? hidden_layer("pass.hidden", pooled) : pooled;
    output("pass", layers_.mix_outputs(layers_.matrix("pass.out", pass), {blend}));
  }

  void value_head(int features) {
    layers_.read_name();
    if (version_ >= 17) reserved_options(3);
    const int pooled = blocks_.pooled("value", features, Op::mean_pool);
    const int local = model_.nodes[pooled].inputs[0];
    const int hidden = hidden_layer("value.hidden", pooled);
    // The file has win, loss and no result.
    const int value = layers_.mix_outputs(layers_.with_bias(layers_.matrix("value.out", hidden)),
                                          {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}});
    output("value", layers_.add({"value.possible", Op::add, {value, impossible_results()}, 3}));
    const int scores = layers_.with_bias(layers_.matrix("score.out", hidden));
    std::vector<float> lead(version_ >= 9 ? 6 : 4);
    lead[2] = lead_unit_;
    output("score", layers_.mix_outputs(scores, {lead}));
    output("ownership", layers_.mix_outputs(layers_.conv("ownership.out", local), {{1}}));
  }

  // Under superko with an area count, every game has a result.
  int impossible_results() {
    Tensor test{{1, kGlobals}, std::vector<float>(kGlobals)};
    test.values[Global::kSuperko] = 1;
    test.values[Global::kTerritory] = -1;
    const int rules = layers_.add_matrix("value.rules", globals_, test);
    const int always_ends = layers_.add({"value.always_ends", Op::relu, {rules}, 1});
    return layers_.add_matrix("value.impossible", always_ends, {{3, 1}, {0, kImpossibleLogit, 0}});
  }

  int hidden_layer(const std::string& name, int input) {
    return layers_.activation(name + ".activation", layers_.with_bias(layers_.matrix(name, input)));
  }

  void output(const char* name, int node) { model_.outputs.push_back({name, node}); }

  Tokens& tokens_;
  int version_;
  Model& model_;
  Layers layers_;
  Blocks blocks_;
  int planes_ = 0;
  int globals_ = 0;
  float lead_unit_ = kDefaultLeadUnit;
};

}  // namespace

Model read_network(std::string_view bytes, int64_t max_bytes) {
  Tokens tokens(bytes,
                std::min(max_bytes, kAlwaysUnpacked + kLargestPackingRatio * std::ssize(bytes)));
  const std::string name = to_utf8(tokens.word());
  const int version = tokens.whole("the model version", 0, kAny);
  if (version < kOldestVersion || version > kNewestVersion) {
    throw NewerFormatError("it has KataGo's model version {}, and Keima runs {} to {}", version,
                           kOldestVersion, kNewestVersion);
  }
  Model model;
  model.encoder = kFeatures;
  model.decoder = kOutputs;
  model.metadata.knows_endings = true;
  model.metadata.takes_playout_advantage = true;
  model.notes = {{"name", one_line(name)}, {"katago_version", std::to_string(version)}};
  Reader(tokens, version, model).read();
  return model;
}

}  // namespace keima::katago
