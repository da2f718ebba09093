#pragma once

#include <sstream>

#include "gtp/protocol.h"

namespace keima {

inline LineReader::Source text_source(std::string text) {
  return [text = std::move(text)](std::string& bytes, bool /*waits*/) {
    bytes += text;
    return false;
  };
}

// A GTP engine that is spoken to one script at a time.
class Conversation {
 public:
  Conversation(std::unique_ptr<Evaluator> evaluator, const PlayerSettings& settings,
               const Position& start)
      : session_{Player(std::move(evaluator), settings),
                 Game(start.shape(), start.rules(), start.komi()), GameSaver(std::nullopt),
                 LineReader(text_source(""), 0), output_} {}

  Session& session() { return session_; }
  const Position& position() const { return session_.game.position(); }

  std::string talk(std::string script) {
    output_.str("");
    session_.input = LineReader(text_source(std::move(script)), kMaxGtpLineBytes);
    serve_gtp(session_);
    return output_.str();
  }

 private:
  std::ostringstream output_;
  Session session_;
};

}  // namespace keima
