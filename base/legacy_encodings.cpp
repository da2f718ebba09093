#include "base/legacy_encodings.h"

#include <utility>

#include "base/iconv_decoder.h"

namespace keima {
namespace {

constexpr int kCommonBits = 9;
constexpr int kRareBits = 20;
constexpr int kFaultBits = 40;
constexpr int kAsciiBits = 4;
constexpr int kOddCompanyBits = 5;

// Go terms, players' names and everyday words. A record may hold only two names, and most pairs of
// bytes are some character in several encodings.
constexpr std::string_view kSimplified =
    "黑白棋围段级局手目子胜负盘中先后贴让半劫活死杀眼角边攻守打吃提断连长扳飞跳尖挂夹拆压虎粘"
    "点形势厚薄实地空官定式布变化正解失败图题型赛杯届第轮决名人战联冠军国日本韩院年月时分秒强"
    "的一是不了在有我你他这个们来到大小上下左右为和也就要可以好很会能对说出如果没么看走应位着"
    "王李张刘陈杨黄赵周吴徐孙马朱胡郭何林罗高郑梁谢宋唐许邓冯曹彭曾田董潘袁于蒋余杜叶程魏苏丁"
    "任范方石姚谭廖邹金孔江邱常聂俞古柯芈檀辜党朴崔申洁力昊卫平晓春杰越清源世昌镐廷桓明华文伟";
constexpr std::string_view kTraditional =
    "黑白棋圍段級局手目子勝負盤中先後貼讓半劫活死殺眼角邊攻守打吃提斷連長扳飛跳尖掛夾拆壓虎黏"
    "點形勢厚薄實地空官定式布變化正解失敗圖題型賽盃屆第輪決名人戰聯冠軍國日本韓院年月時分秒強"
    "的一是不了在有我你他這個們來到大小上下左右為和也就要可以好很會能對說出如果沒麼看走應位著"
    "王李張劉陳楊黃趙周吳徐孫馬朱胡郭何林羅高鄭梁謝宋唐許蕭賴蔡洪曾彭簡盧蘇葉呂施台臺灣功蓋"
    "俊勳海峰峯立誠銘琬栩元均皓鋐詩淵正浩嘉清源世昌明華文偉天君翰祥哲宇志家";
constexpr std::string_view kJapanese =
    "黒白碁棋囲段級局手目子勝負盤面中押先後番半劫活死殺眼隅辺攻守打取切形勢厚薄実地定石布変化"
    "正解失敗図問題期回第戦決名人本因坊聖王座天元十杯日院関西韓国年月時間分秒一二三四五六七八九"
    "初大小上下左右対者完持良悪場合見思方行出井山田藤佐木村林高尾橋川野原加伊武宮依羽根坂沢谷"
    "趙張呉清源秀策和道栄男治勲光正樹裕太遼力芝虎丸里菜紀基直雄夫郎美河結城";
constexpr std::string_view kKorean =
    "흑백바둑단급국수집승패불계반덤호선접초읽기전회결본예대배왕위명인프로리그한중일원년월시간분"
    "이가은는을를의에서도고다지하있없것나자사아어요니습면라으해게만들보적과와않았었했겠좋우좌"
    "상변귀앙실모양공격정석포끝내살죽잡끊음치려여러제마무부거구너더두때또된될할합입문점형세번"
    "김박최조강윤장임오신권황안송류유홍손허남심노곽성차주민진엄채천방현목돌창훈환철영재준동민"
    "석혁태용희연경규근범봉찬빈종병건욱운웅균미소광식순열표화";

constexpr std::array kEncodings = {
    LegacyEncoding{"Latin-1",
                   "CP1252",
                   "iso88591 88591 latin1 cp1252 windows1252 ascii usascii",
                   0,
                   {{{0x80, 0xbf, 10}, {0xc0, 0xff, 6}}},
                   ""},
    LegacyEncoding{"GBK",
                   "GB18030",
                   "gbk gb2312 gb18030 cp936 ms936 windows936 euccn",
                   0xa1,
                   {{{0xa1a1, 0xa3fe, 10}, {0xb0a1, 0xd7fe, 13}, {0xd8a1, 0xf7fe, 17}}},
                   kSimplified},
    LegacyEncoding{"Shift-JIS",
                   "CP932",
                   "shiftjis sjis xsjis cp932 ms932 mskanji windows31j",
                   0x40,
                   {{{0xa1, 0xdf, 12},
                     {0x8140, 0x829a, 10},
                     {0x829f, 0x8396, 7},
                     {0x889f, 0x9872, 13},
                     {0x989f, 0xeaa4, 18}}},
                   kJapanese},
    LegacyEncoding{"EUC-KR",
                   "CP949",
                   "euckr ksc5601 ksc56011987 cp949 ms949 windows949 uhc",
                   0xa1,
                   {{{0xa1a1, 0xa4fe, 12}, {0xb0a1, 0xc8fe, 15}, {0xcaa1, 0xfdfe, 18}}},
                   kKorean},
    LegacyEncoding{"Big5",
                   "CP950",
                   "big5 cp950 ms950 windows950",
                   0x40,
                   {{{0xa140, 0xa3bf, 11}, {0xa440, 0xc67e, 13}, {0xc940, 0xf9d5, 19}}},
                   kTraditional},
    LegacyEncoding{
        "EUC-JP",
        "EUC-JP",
        "eucjp xeucjp",
        0xa1,
        {{{0xa1a1, 0xa3fe, 11}, {0xa4a1, 0xa5fe, 10}, {0xb0a1, 0xcfd3, 15}, {0xd0a1, 0xf4a6, 19}}},
        kJapanese},
};

int character_bits(std::string_view bytes, std::string_view utf8, const LegacyEncoding& encoding) {
  if (encoding.common_characters.find(utf8) != std::string_view::npos) return kCommonBits;
  const auto last = static_cast<uint8_t>(bytes.back());
  if (bytes.size() > 2 || last < encoding.least_second_byte) return kRareBits;
  const int code = bytes.size() == 1 ? last : static_cast<uint8_t>(bytes[0]) << 8 | last;
  for (const auto& [first_code, last_code, bits] : encoding.blocks) {
    if (code >= first_code && code <= last_code) return bits;
  }
  return kRareBits;
}

}  // namespace

std::span<const LegacyEncoding> legacy_encodings() { return kEncodings; }

std::optional<int> surprise(std::string_view bytes, const LegacyEncoding& encoding, int limit) {
  IconvDecoder decoder(encoding.iconv_name);
  if (!decoder.is_available()) return std::nullopt;
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  int bits = 0;
  char previous = ' ';  // The first byte of the last character.
  for (size_t length = 1; !bytes.empty() && bits < limit; bytes.remove_prefix(length)) {
    const char before = std::exchange(previous, bytes[0]);
    length = 1;
    if (is_ascii(bytes[0])) continue;
    Utf8Text character = decoder.decode(bytes.substr(0, 1));
    while (character.faults > 0 && length < 4)
      character = decoder.decode(bytes.substr(0, ++length));
    if (character.faults > 0) {
      bits += kFaultBits;
      length = 1;
      continue;
    }
    bits += character_bits(bytes.substr(0, length), character.text, encoding);
    // Accented letters stand among plain ones, and ideographs do not.
    const bool among_letters =
        is_letter(before) || (length < bytes.size() && is_letter(bytes[length]));
    if (length == 1 ? !is_ascii(before) : among_letters) bits += kOddCompanyBits;
    // Other readings have this byte still to explain, unless it closes a bracket.
    if (is_ascii(bytes[length - 1]) && bytes[length - 1] != ']') bits -= kAsciiBits;
  }
  return bits < limit ? std::optional(bits) : std::nullopt;
}

}  // namespace keima
