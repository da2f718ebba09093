#include "base/zip_reader.h"

#define MINIZ_NO_ZLIB_COMPATIBLE_NAMES
#include <miniz/miniz.h>

#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"

namespace keima {

struct ZipReader::Archive : mz_zip_archive {
  Archive() : mz_zip_archive{} {}
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive() { mz_zip_reader_end(this); }

  void check(mz_bool is_done) {
    if (is_done != MZ_FALSE) return;
    throw Error("cannot unpack it: {}", mz_zip_get_error_string(mz_zip_get_last_error(this)));
  }
};

ZipReader::ZipReader(std::string_view bytes) : archive_(std::make_unique<Archive>()) {
  archive_->check(mz_zip_reader_init_mem(archive_.get(), bytes.data(), bytes.size(),
                                         MZ_ZIP_FLAG_DO_NOT_SORT_CENTRAL_DIRECTORY));
}

ZipReader::ZipReader(const Path& file) : archive_(std::make_unique<Archive>()) {
  archive_->check(mz_zip_reader_init_file(archive_.get(), file.c_str(),
                                          MZ_ZIP_FLAG_DO_NOT_SORT_CENTRAL_DIRECTORY));
}

ZipReader::~ZipReader() = default;

size_t ZipReader::size() const { return mz_zip_reader_get_num_files(archive_.get()); }

ZipReader::Member ZipReader::member(size_t index) const {
  mz_zip_archive_file_stat stat;
  archive_->check(mz_zip_reader_file_stat(archive_.get(), static_cast<mz_uint>(index), &stat));
  // Windows writes names in its own code page, and some of its programs write backslashes.
  std::string name = decode_text(stat.m_filename).text;
  std::ranges::replace(name, '\\', '/');
  return {std::move(name), stat.m_uncomp_size};
}

std::string ZipReader::read(size_t index) const {
  std::string bytes(member(index).size, '\0');
  archive_->check(mz_zip_reader_extract_to_mem(archive_.get(), static_cast<mz_uint>(index),
                                               bytes.data(), bytes.size(), 0));
  return bytes;
}

}  // namespace keima
