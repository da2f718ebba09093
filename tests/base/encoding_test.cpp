#include "base/encoding.h"

#include "base/config_file.h"
#include "base/text.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

using namespace std::string_view_literals;

// tests/cli/test_sgf.py tries the East Asian encodings, with Python's codecs as the reference.
TEST(Encoding, IsGuessedWhenNoneIsStated) {
  for (const auto& [bytes, text, encoding] :
       {std::tuple("Il a gagn\xe9 la partie par abandon"sv, "Il a gagné la partie par abandon",
                   "ISO-8859-1"),
        {"Hrab\xe1nek cr\xe9\xe9"sv, "Hrabánek créé", "ISO-8859-1"},
        {"[Andr\xe9][5\xbd]", "[André][5½]", "ISO-8859-1"},
        {"José", "José", "UTF-8"},
        {"a\0b\0c\0d\0\xe9\0"sv, "abcdé", "UTF-16LE"},
        {"\0a\0b\0c\0d\0\xe9"sv, "abcdé", "UTF-16BE"}}) {
    const DecodedText decoded = decode_text(bytes);
    EXPECT_EQ(decoded.text, text);
    EXPECT_EQ(decoded.encoding, encoding) << text;
    EXPECT_TRUE(decoded.is_guess) << text;
  }
}

// ICU's first choices for these are EBCDIC and UTF-16.
TEST(Encoding, AGuessFromTooLittleTextKeepsTheSyntax) {
  for (const char* names : {"\xc3\xd6\xc1\xa4]PW[\xb1\xe8\xc0\xba\xc1\xf6",
                            "\xb5\xb3\xd2\xe3\xb7\xc9]PW[\xc1\xac\xd0\xa6"}) {
    const std::string text = decode_text(fmt::format("(;PB[{}]\r\n;B[pd]C[];W[dd])", names)).text;
    EXPECT_TRUE(text.starts_with("(;PB[") && text.ends_with(";W[dd])")) << text;
  }
}

TEST(Encoding, AStatedOneIsTrusted) {
  for (const auto& [bytes, stated, text] :
       {std::tuple("\xb9\xc5\xc1\xa6", "ks_c_5601-1987", "뮴제"),
        {"\xca\xb1\xd4\xbd", "gb2312", "时越"},
        {"\x86\xb4", "GB2312", "喆"},
        {"\x8c\x63", "euc-kr", "똠"},
        {"\x8c\x63", "cp949", "똠"},
        {"\x80\xe9", "ISO8859_1", "€é"},
        {"\xe7\xcf", "KOI8-R", "Го"},
        {"\x1b$B8k\x1b(B", "ISO-2022-JP", "碁"},
        {"\xef\xbb\xbfé", "Big5", "é"},
        {"plain", "nonsense", "plain"}}) {
    const DecodedText decoded = decode_text(bytes, stated);
    EXPECT_EQ(decoded.text, text);
    EXPECT_FALSE(decoded.is_guess) << text;
  }
}

TEST(Encoding, BytesThatDoNotFitTheStatedOneAreCounted) {
  const DecodedText decoded = decode_text("Jos\xe9 and Zo\xeb", "UTF-8");
  EXPECT_EQ(decoded.text, "Jos\ufffd and Zo\ufffd");
  EXPECT_EQ(decoded.faults, 2);
}

TEST(Encoding, AnUnusableNameIsIgnored) {
  for (const char* stated : {"UTF-16", "IBM037", "nonsense", "../table", "\xff"}) {
    const DecodedText decoded = decode_text("José", stated);
    EXPECT_EQ(decoded.text, "José") << stated;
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
