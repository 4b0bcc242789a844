package tokenize

import (
	"strings"
	"unicode/utf8"
)

// Characters that stand for ASCII ones although NFKC does not say so, each above
// the one that it stands for: quotation marks, also as bytes of Windows-1252,
// small capitals and phonetic letters, Cherokee, and Lisu. Real text in the last
// two is only spelt differently for it.
const (
	standIns = "‘’‚‛ʼ“”„‟\u0091\u0092\u0093\u0094" + "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢɑɡɩ" + "ᎪᏴᏟᎠᎬᏀᎻᎥᎫᏦᏞᎷᏢᏒᎡᏚᏕᎢᏙᎳᏔᎩᏃ" + "ꓮꓐꓚꓓꓰꓝꓖꓧꓲꓙꓗꓡꓟꓠꓳꓑꓣꓢꓔꓴꓦꓪꓫꓬꓜ"
	stoodFor = `'''''""""''""` + "abcdefghijklmnopqrstuvwyzagi" + "ABCDEGHiJKLMPRRSSTVWWYZ" + "ABCDEFGHIJKLMNOPRSTUVWXYZ"
)

// plainRune returns the ASCII character that r stands for, or else r.
func plainRune(r rune) rune {
	if r < 0x91 || r > 0x2ff && r < 0x13a0 { // which spares most scripts the search
		return r
	}
	// Whole alphabets: in brackets, and white in black circles and squares.
	for _, a := range [...]struct{ first, plain rune }{{'⒜', 'a'}, {'🄐', 'A'}, {'🅐', 'A'}, {'🅰', 'A'}} {
		if r >= a.first && r < a.first+26 {
			return a.plain + r - a.first
		}
	}
	if i := strings.IndexRune(standIns, r); i >= 0 {
		return rune(stoodFor[utf8.RuneCountInString(standIns[:i])])
	}
	return r
}
