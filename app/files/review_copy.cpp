#include "app/files/review_copy.h"

#include <algorithm>
#include <limits>
#include <map>

#include "app/files/sgf_files.h"
#include "base/os/replacing.h"
#include "base/random.h"
#include "records/seal.h"
#include "records/sgf/writer.h"

namespace keima {
namespace {

constexpr std::string_view kFindingsProperty = "KR";
constexpr std::string_view kUntouchedReview = "an untouched review of the same games";
constexpr double kMostSavingShare = 0.05;

uint64_t hash_of_file(const Path& path) {
  if (!std::filesystem::is_regular_file(path)) return 0;
  return hash_text(read_file(path, std::numeric_limits<int64_t>::max()));
}

struct EarlierReview {
  const SgfTree* tree;
  uint64_t terms;
  ReviewFindings findings;
};

// By the hashes of their records.
std::map<uint64_t, EarlierReview> reviews_in(const SealedFile& file) {
  std::map<uint64_t, EarlierReview> reviews;
  for (const SgfTree& tree : file.games) {
    const SgfProperty* property = tree.root().find(kFindingsProperty);
    if (property == nullptr) continue;
    try {
      const auto json = nlohmann::json::parse(property->value());
      reviews.try_emplace(
          json.at("source").get<uint64_t>(),
          EarlierReview{
              &tree, json.at("terms").get<uint64_t>(), {json.at("mistakes"), json.at("worst")}});
    } catch (const nlohmann::json::exception&) {
      continue;  // Another version wrote it, so the game is reviewed again.
    }
  }
  return reviews;
}

}  // namespace

ReviewCopy::ReviewCopy(Path path, const ReviewSources& sources, uint64_t terms, bool force)
    : path_(std::move(path)), terms_(terms), force_(force), saved_hash_(hash_of_file(path_)) {
  const SealedFile earlier = read_sealed(path_, kPurpose);
  require_replaceable(path_, force_, kUntouchedReview,
                      [&] { return is_earlier_copy(earlier, sources.games); });
  const std::map<uint64_t, EarlierReview> reviews = reviews_in(earlier);
  for (SgfTree tree : sources.trees) {
    std::erase_if(tree.root().properties,
                  [](const SgfProperty& property) { return property.name == kFindingsProperty; });
    Entry entry{hash_text(sgf_text(tree)), ""};
    // A review on other terms stays until the new one is ready.
    const auto review = reviews.find(entry.source);
    entry.text = sealed_text(review == reviews.end() ? tree : *review->second.tree, kPurpose);
    if (review != reviews.end() && review->second.terms == terms_) {
      entry.findings = review->second.findings;
      has_review_ = true;
    }
    games_.push_back(std::move(entry));
  }
}

void ReviewCopy::add(size_t game, SgfTree annotated, ReviewFindings findings) {
  Entry& entry = games_[game];
  const nlohmann::json stored = {{"source", entry.source},
                                 {"terms", terms_},
                                 {"mistakes", findings.mistakes},
                                 {"worst", findings.worst}};
  annotated.root().set(kFindingsProperty, stored.dump());
  entry.text = sealed_text(std::move(annotated), kPurpose);
  entry.findings = std::move(findings);
  has_review_ = true;
}

bool ReviewCopy::is_save_due() const {
  return save_seconds_ <= kMostSavingShare * since_save_.seconds();
}

void ReviewCopy::save() {
  if (!has_review_) return;
  const Stopwatch clock;
  std::string text;
  for (const Entry& entry : games_) text += entry.text;
  const uint64_t hash = hash_text(text);
  if (hash == saved_hash_) return;
  require_replaceable(path_, force_, kUntouchedReview,
                      [&] { return hash_of_file(path_) == saved_hash_; });
  write_file(path_, text);
  saved_hash_ = hash;
  save_seconds_ = clock.seconds();
  since_save_ = {};
}

}  // namespace keima
