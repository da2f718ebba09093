#pragma once

#include <string>
#include <string_view>

#include "base/os/files.h"

// Small records in the servers' formats, which use most of what each can say.
namespace keima {

inline std::string record_fixture(const char* name) {
  return read_file(Path(KEIMA_SOURCE_DIR) / "tests/fixtures/records" / name, 1 << 20);
}

constexpr std::string_view kGibSample = R"(\HS
\[GIBOKIND=Korea\]
\[GAMEDATE=2015- 8- 9-22-56-58\]
\[GAMEWHITENAME=이창호 (9단)\]
\[GAMEBLACKNAME=a(b) (1급)\]
\[GAMEINFOMAIN=GBKIND:0,GTIME:1200-30-3,GRLT:0,ZIPSU:25,DUM:0,GONGJE:65,TCNT:4\]
\HE
\GS
2 5 0
5 0 &4
INI 0 1 0 &4
STO 0 2 1 16 2
SKI 0 3
STO 0 4 1 0 18
STO 0 5 2 3 15
\GE
)";

constexpr std::string_view kNgfSample = R"(Rated game
9
Go Seigen   9DP
ann         12K*
www.example.org
2
0
0
20170316 [09:51]
5
White loses on time!
3
PMABWBJJB
PMACBAAAA
PMADWFEEF
)";

constexpr std::string_view kOldNgfSample = R"(GI名人战
GI聂卫平 九段
GI马晓春 初段
GI
GI
GI2006-9-5
GI19
GI0
GI0
GI7
GI2
PMABBREER
PMACWEEEE
GI1
IDB[2] 黑棋这一手
很严厉[EndTxt]
)";

constexpr std::string_view kUgfSample = R"(# From a newspaper
[Header]
Lang=SJIS
Crypt=0,PLAIN_UGF_FILE,READ_WRITE
Date=2019/03/08,22:09:00,2019/03/09,07:16:59
Rule=JPN
Size=9
Hdcp=2,-5.50
Winner=W,7.50
CoordinateType=IGS
PlayerB=井山裕太,九段,,
PlayerW=ソフト,2k?,,
[Data]
CC,B1,0,0
GG,B1,0,0
AB,W1,1,0
ED,B1,2,0 '00:00:31
YA,W1,3,0
[Figure]
.Text,2
.#,1,1,A
good
.EndText
[ReviewNode]
NODE,1,0,0,0
NODE,2,2,1,2
  VARIATION,
    NODE,5,1,9,9
    NODE,6,2,8,9
  VARIATIONEND,
NODE,3,1,5,4
NODE,4,2,20,20
[ReviewComment]
.Comment,1
 ann [ 2k?]: Hi!
.Comment,6
worse
)";

}  // namespace keima
