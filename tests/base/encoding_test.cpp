#include "base/encoding.h"

#include "base/config_file.h"
#include "base/text.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

using namespace std::string_view_literals;

TEST(Encoding, IsGuessedWhenNoneIsStated) {
  for (const auto& [bytes, text, encoding] :
       {std::tuple("Hrab\xe1nek cr\xe9\xe9"sv, "Hrabánek créé", "Latin-1"),
        {"[Andr\xe9][5\xbd]", "[André][5½]", "Latin-1"},
        {"\xb9\xc5\xc1\xa6", "古力", "GBK"},
        {"\xc0\xcc\xbc\xbc\xb5\xb9", "이세돌", "EUC-KR"},
        {"\x88\xe4\x8e\x52", "井山", "Shift-JIS"},
        {"\xa9\x50\xab\x54\xbe\xb1", "周俊勳", "Big5"},
        {"\xc8\xd7\xcc\xcc", "盤面", "EUC-JP"},
        {"碁\xe6\xb4?", "碁\ufffd", "UTF-8"},
        {"a\0b\0\xe9\0"sv, "abé", "UTF-16"},
        {"\0a\0b\0\xe9"sv, "abé", "UTF-16"}}) {
    const DecodedText decoded = decode_text(bytes);
    EXPECT_EQ(decoded.text, text);
    EXPECT_EQ(decoded.encoding, encoding) << text;
    EXPECT_TRUE(decoded.is_guess) << text;
  }
}

TEST(Encoding, AStatedOneIsTrusted) {
  for (const auto& [bytes, stated, text] :
       {std::tuple("\xb9\xc5\xc1\xa6", "ks_c_5601-1987", "뮴제"),
        {"\xca\xb1\xd4\xbd", "gb2312", "时越"},
        {"\xe7\xcf", "KOI8-R", "Го"},
        {"\x1b$B8k\x1b(B", "ISO-2022-JP", "碁"},
        {"\xef\xbb\xbfé", "Big5", "é"},
        {"plain", "nonsense", "plain"}}) {
    const DecodedText decoded = decode_text(bytes, stated);
    EXPECT_EQ(decoded.text, text);
    EXPECT_FALSE(decoded.is_guess) << text;
  }
}

TEST(Encoding, AWrongOneIsSurvived) {
  for (const auto& [bytes, stated, text] : {std::tuple("古力 柯洁", "GB2312", "古力 柯洁"),
                                            {"José", "ISO-8859-1", "José"},
                                            {"Jos\xe9", "UTF-8", "José"},
                                            {"Jos\xe9", "UTF-16", "José"},
                                            {"Jos\xe9", "nonsense", "José"},
                                            {"\xb9\xc5\xc1\xa6", "ISO-8859-1", "古力"}}) {
    const DecodedText decoded = decode_text(bytes, stated);
    EXPECT_EQ(decoded.text, text) << stated;
    EXPECT_TRUE(decoded.is_guess) << stated;
  }
}

TEST(Encoding, OnlyValidUtf8ComesOut) {
  for (const char* bytes : {"\xc0\x80", "\xe0\x80\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\x80"})
    EXPECT_EQ(utf8_length(bytes), 0);
  EXPECT_EQ(decode_text("\xff\xfe\x3d\xd8z\0"sv).text, "\ufffdz");
}

TEST(Encoding, EveryKindOfLineEndIsOne) {
  EXPECT_EQ(with_plain_line_ends("a\nb\rc\r\n\r\nd\n\re\r\r"), "a\nb\nc\n\nd\ne\n\n");
}

TEST(Encoding, ConfigFilesMayHaveAnyEncodingLineEndsAndSpaces) {
  const ScratchFolder folder;
  for (const std::string_view bytes :
       {"a.b\u00a0= 7"sv, "# \x88\xcd\x8c\xe9\x83\x5c\r[a]\rb = 7\r"sv,
        "a\0.\0b\0=\0007\0\r\0\n\0"sv}) {
    int value = 0;
    Options options;
    options.add("a.b", value, 0, 9, "");
    write_file(folder / "c.toml", bytes);
    load_config(folder / "c.toml", options);
    EXPECT_EQ(value, 7);
  }
}

}  // namespace
}  // namespace keima
