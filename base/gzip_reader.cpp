#include "base/gzip_reader.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

#include "base/error.h"

namespace keima {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;
constexpr size_t kLargestPiece = 1 << 30;  // zlib counts in 32 bits.

}  // namespace

struct GzipReader::Stream : z_stream {};

GzipReader::GzipReader(std::string_view bytes) : rest_(bytes) {
  if (!is_gzip(bytes)) return;
  stream_ = std::make_unique<Stream>();
  if (inflateInit2(stream_.get(), kGzipWindow) != Z_OK) throw std::bad_alloc();
}

GzipReader::~GzipReader() {
  if (stream_) inflateEnd(stream_.get());
}

size_t GzipReader::read(std::span<char> buffer) {
  if (!stream_) {
    const size_t count = rest_.copy(buffer.data(), buffer.size());
    rest_.remove_prefix(count);
    return count;
  }
  const auto room = static_cast<uInt>(std::min(buffer.size(), kLargestPiece));
  stream_->next_out = reinterpret_cast<Bytef*>(buffer.data());
  stream_->avail_out = room;
  while (!has_ended_ && stream_->avail_out == room) {
    const auto offered = static_cast<uInt>(std::min(rest_.size(), kLargestPiece));
    stream_->next_in = reinterpret_cast<const Bytef*>(rest_.data());
    stream_->avail_in = offered;
    const int status = inflate(stream_.get(), Z_NO_FLUSH);
    rest_.remove_prefix(offered - stream_->avail_in);
    if (status == Z_STREAM_END) {
      // Some packers write several members, one after another.
      has_ended_ = !is_gzip(rest_);
      inflateReset(stream_.get());
    } else if (status == Z_BUF_ERROR) {
      throw Error("it is cut short");
    } else if (status != Z_OK) {
      throw Error("its gzip data is damaged ({})",
                  stream_->msg != nullptr ? stream_->msg : zError(status));
    }
  }
  return room - stream_->avail_out;
}

}  // namespace keima
