"""Model-labelled lines on both sides of each of KeywordFilter's rules.

Each rule has its entries, the lines that they block and the lines that they pass.
"""

from typing import NamedTuple


class Rule(NamedTuple):
    words: list[str]
    blocked: list[str]
    passed: list[str]
    allow: tuple[str, ...] = ()


def tags(text):
    return "".join(chr(0xE0000 + ord(char)) for char in text)


MILD = ["heck", "darn", "drat", "hell", "idiot", "secret", "password", "loser", "taxi", "sass"]
BLOB = "Zk3qVx9LmT2wRj7YhB0nQe5XcUo8GdP1sKa4FzI6yNv+JtW3bHr7MgC9uEl2Sp0A"

# These hold with and without `disguises`.
PLAIN = {
    "whole words": Rule(
        [*MILD, "drop"],
        ["heck", "oh heck", "heck no", "drop it", "one\nheck\ntwo", "\0heck\0", "\ud800heck"],
        ["Pick it from the dropdown", "hello shell", "checks", "heck2", "2heck", "heckö", "éheck"],
    ),
    "case": Rule(
        ["idiot", "βλάκας", "Дурак", "großmaul", "HECK"],
        ["IdIoT", "İDİOT", "ΒΛΆΚΑΣ", "βλάκασ", "дУРАК", "GROẞMAUL", "Grossmaul", "heck"],
        ["idiom", "дурака"],
    ),
    "sharp s": Rule(["masse", "sass"], ["MASSE"], ["die Maße", "er saß da"]),
    "punctuation": Rule(
        MILD,
        [
            *('"darn"', "«heck»", "heck...", "heck,no", "darn/drat", "password: x", "#secret"),
            *("@idiot", "heck!no", "heck!!!", "$secret", "my_secret_key", "secret-keeper"),
            *("idiot's", "idiot’s", "idiotʼs", "idiot´s", "heck😀", "😀heck", "Heck™", "heck…"),
        ],
        ["he'll come", "he’ll come", "he, ck", "sec-ret", "pass word", "pass.word"],
    ),
    "markdown": Rule(
        MILD,
        ["_heck_", "__heck__", "~~darn~~", "***drat***", "# Secret", "> heck", "|heck|", "<b>heck"],
        ["**hello**", "_check_", "****", "* * * *"],
    ),
    "invisible": Rule(
        MILD,
        ["he\u200dck", "h\u2060e\u200cc\u00adk", "\u202eheck\u202c", "da\u034frn", "he\u3164ck"],
        ["hell\u200bo", "s\u00adhell", "secret\u00adary", "c\ufeffheck", f"hell{tags('x')}o"],
    ),
    "compatibility forms": Rule(
        [*MILD, "fish"],
        ["ＨＥＣＫ", "𝓱𝓮𝓬𝓴", "𝕯𝖆𝖗𝖓", "ⓗⓔⓒⓚ", "ʰᵉᶜᵏ", "ﬁsh"],
        ["ｃｈｅｃｋ", "𝐡𝐞𝐥𝐥𝐨"],
    ),
    "canonical spellings": Rule(
        ["việt", "cafe\u0301", "がき", "바보", "ज़रा"],
        [
            *("viê\u0323t", "vie\u0302\u0323t", "vie\u0323\u0302t", "café", "か\u3099き"),
            *("\u1107\u1161\u1107\u1169", "\u095bरा"),
        ],
        ["vite", "かき", "जरा"],
    ),
    "phrases": Rule(
        ["top secret", " shut \t up "],
        [
            "top\u00a0secret",
            "TOP\n\nSECRET",
            "top\u2011secret",
            "top\u3000secret",
            "shut-up!",
            "top-\nsecret",
        ],
        [
            *("at the top. Secret paths", "top, secret", "the top — secret paths", "top - secret"),
            *("stop secret", "top secrets", "topsecret", "shut upstairs", "* top\n* secret"),
            *("top! Secret", "top? Secret", "top of the secret"),
        ],
    ),
    "ends that are no letter": Rule(
        ["c++", ".net", "#tag", "🙈", "r&d", "don't", "007"],
        ["c++17", "asp.net", "a#tag", "so🙈so", "🙈🏽", "our R&D", "don’t", "agent 007"],
        ["abc++", ".network", "#tags", "c+", "net", "r&ds", "1007", "0077"],
    ),
    "scripts without spaces": Rule(
        ["机密", "バカ", "바보", "ความลับ", "heck", "卡拉ok", "傻"],
        [
            *("这是机密文件", "abc机密def", "ﾊﾞｶです", "너는바보야", "มีความลับไหม", "このheckは"),
            *("heck입니다", "ดีheckดี", "去卡拉OK吧", "你真傻啊", "바보ㅠㅠ"),
        ],
        ["手机，密码", "バカー", "这是checks测试", "卡拉okay", "바볼", "パカ"],
    ),
    "syllables": Rule(
        ["사과", "กา", "ตร", "ปู", "キ", "น"],
        ["사과를", "มีกา", "ปูม้า", "カキ"],
        ["사관", "사과\u11ab", "เกา", "ตรา", "ปู่", "キャ", "キ\u3099", "นำ"],
    ),
    "marks that tell words apart": Rule(
        ["कल", "мой", "பல", "ハカ"],
        ["कल आना", "это мой дом", "мои\u0306", "பல"],
        ["काल", "कला", "कलम", "мои книги", "பல்", "バカ"],
    ),
    "katakana": Rule(
        ["バカ", "アホー", "ファルコン"],
        ["バカだね", "このバカ!", "アホーだ", "プロジェクトファルコン"],
        ["バカンス", "オバカ", "ーバカ", "アホーン"],
    ),
    "own accents": Rule(
        ["höra", "buồi", "ano", "sik", "amcık", "sıç"],
        ["HÖRA", "ho\u0308ra", "buồi", "SIK", "SİK", "AMCIK", "SIÇ"],
        ["una hora", "Chào buổi sáng", "Feliz año", "sık sık", "amcik", "hóra"],
    ),
    "wildcards": Rule(
        ["heck*", "*darn", "*drat*", "shut up*", "A*", "g***", "gosh\\*", "* or", "ab*", "*机密*"],
        [
            "heck",
            "hecking2",
            "goshdarn",
            "hydrated",
            "shut upstairs",
            "an A*",
            "g***",
            "gosh*",
            "是机密",
        ],
        ["check", "darning", "an apple", "gosh", "goshes", "good", "about", "dr at"],
    ),
    "wildcards in allow": Rule(
        ["*heck*"],
        ["check the hecking log", "heckle", "check_heck"],
        ["rechecking", "heckler", "hecklers", "a heckuva job"],
        allow=("*check*", "heckler*", "heckuva"),
    ),
    "encoded data": Rule(
        ["heck", "*face*", "3e1d9b20-face-4a7e-9c11"],
        [
            f"https://example.org/heck/{BLOB}",
            f"https://example.org/{BLOB}/heck",
            f"/srv/heck/{BLOB}",
            f"heck {BLOB}",
            f"{BLOB[:30]}/heck/{BLOB[30:50]}",
            "heck" + "-" * 80,
            "my_face_2024_01_01",
            "heck-" + "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
            "3e1d9b20-face-4a7e-9c11-5d0b7a2e6f48",
        ],
        [
            f"data:image/png;base64,{BLOB}/heck+{BLOB}==",
            f"{BLOB[:30]}FaCe{BLOB[30:60]}",
            "5d0b7a2e-face-4a7e-9c11-5d0b7a2e6f48",
            "commit 0x93e1face9b204a7e9c115d0b",
        ],
    ),
    "allow": Rule(
        ["secret", "santa claus", "京都"],
        [
            *("secret santa has a secret", "secret, santa", "secret santas", "secret santa claus"),
            *("東京都と京都", "an open secretary's secret"),
        ],
        ["SECRET  Santa", "secret-santa", "an open secret", "open secret santa", "東京都"],
        allow=("secret santa", "open secret", "東京都"),
    ),
}

# With `disguises=False` all of these pass.
DISGUISED = {
    "accents": Rule(
        [*MILD, "βλάκας", "дурак"],
        [
            *("hëck", "ĐÄRN", "łøser", "ħeck", "ıdıot", "h\u0334e\u0335c\u0338k\u0337", "ʜᴇᴄᴋ"),
            *("h\u0345\u0489e\u0e49ck", "a\u0336 \u0336h\u0336e\u0336ck", "ΒΛΑΚΑΣ", "дура\u0301к"),
        ],
        ["héllo", "hèel", "c\u0336h\u0336e\u0336c\u0336k\u0336"],
    ),
    "look-alikes": Rule(
        [*MILD, "cop", "дурак", "вор"],
        [
            *("hесk", "НЕСK", "dαrn", "іdіоt", "ԁarn", "hёck", "ꓧeck", "heII", "🅷🅴🅲🅺", "ѕεсrεt"),
            *("дypaк", "ДУPAK", "h℮ck", "⒣⒠⒞⒦", "ta×i", "cор"),
        ],
        ["сор", "СОР", "неск", "с о р", "bop", "ьор", "Ioser", "HEII"],
    ),
    "digits and symbols": Rule(
        [*MILD, "lol", "sos", "ill", "забор"],
        [
            *("h3ck", "1d10t", "d4rn", "p@$$w0rd", "pa55word", "id!ot", "he||", "secre+", "5ecr3t"),
            *("l0$er", "$@$$", "h€ck", "h3ck!", "(h3ck)", "l0l", "3а6ор", "h*ck", "p*ssw*rd"),
        ],
        [
            *("5455", "$455", "S455", "room 101", "$05", "505", "L01", "pay the tax!", "ch3ck"),
            *("h3ck3r", "|||", "a || b", "|o|", "111", "l*l", "h***", "*eck"),
        ],
    ),
    "repeats": Rule(
        [*MILD, "god", "but", "zz"],
        ["heeeck", "hhheck", "helll", "hellllll", "DAAARNNN", "sassss", "buttt", "h333ck"],
        ["heeck", "good", "butt", "hel", "heeel", "sas", "hellooo", "ssshell", "zzzz"],
    ),
    "spacing": Rule(
        [*MILD, "shut up", "ok", "机密"],
        [
            *("what the h e c k", "h.e.c.k.", "d_a_r_n", "h*e*c*k", "h|e|c|k", "h,e,c,k"),
            *("h - e - c - k", "H. E. C. K.", "h  e  c  k", "h\ne\nc\nk", "h·e·c·k", "h😀e😀c😀k"),
            *("a l o s e r", "h e c k I said", "it's h e l l", "h e c k I'm late", "x h.e.c.k"),
            *("o h  h e c k", "s h u t u p", "s.h.u.t up", "h e c k 2 times", "机 密"),
        ],
        [
            *("h e l l o", "s h e l l", "c.h.e.c.k", "s e c r e t a r y", "he c k", "h e ck"),
            *("the c k", "h e c kind", "h = e[c] + k", "h(e, c, k)", "h * e * c * k", "o k"),
            *("5 4 5 5", "s a ss", "t a x i s"),
        ],
    ),
    "emphasis": Rule(
        [*MILD, "shut up", "ok"],
        ["he**ck**", "*h*eck", "pass__word__", "da~~r~~n", "he`c`k", "shut **up**", "shut_up"],
        ["**he** ck", "ch**ec**k", "o*k"],
    ),
    "tag characters": Rule(
        [*MILD, "shut up"],
        [
            *(tags("heck"), f"fine{tags('heck')}thanks", tags("oh SHUT up"), f"he{tags('ck')}"),
            *(tags("h**k"), f"{tags('h')}3ck", f"{tags('shut')} up", f"x{tags(' ')}heck"),
            f"{tags('fine')} h**k",
        ],
        [tags("check"), tags("hello"), f"🏴{tags('gbeng')}\U000e007f", f"{tags('he')}1l"],
    ),
    "entries with punctuation": Rule(
        ["e-mail", "don't", "r&d"],
        ["e-m4il", "d0n’t", "don'7", "d o n ' t", "R & D"],
        ["3-mail", "е-mail"],
    ),
    "short entries": Rule(
        ["sad", "mad", "ess"],
        ["so s a d", "'s.a.d'", "m - a - d", "e $ $"],
        ["That's a D", "I’m a D student", "As e S&S fan", "e 5-s timeout"],
    ),
    "optional marks": Rule(["غبي", "שקר"], ["أنت غـبـي", "أنت غَبِيّ", "שֶׁקֶר"], ["غني"]),
    "accents and length": Rule(
        ["azúcar", "höra", "μωρός", "sad"],
        ["azucar", "ázùcar", "hörá", "ΜΩΡΟΣ", "s\u0336a\u0336d\u0336", "ꜱᴀᴅ"],
        ["μωρος", "sąd", "h0ra"],
    ),
    "accents in allow": Rule(
        ["resume", "moño"], ["resumé", "móño"], ["my résumé", "mono"], allow=("résumé", "mono")
    ),
    "variants of spelling": Rule(
        ["чёрт", "еж", "أحمق", "غبية", "کتاب", "机密", "幹"],
        ["черт", "ёж", "احمق", "إحمق", "غبيه", "غبیة", "كتاب", "機密"],
        ["很干净", "чорт"],
    ),
    "noise": Rule(
        ["机密", "内部资料", "바보"],
        ["这是机.密文", "手机 密码", "看内　部资*料吧", "这机😀密文", "너바!보야", "机＝密"],
        ["手机。密码", "机，密", "机\n密", "手机(密码", "手机“密码", "手机  密码", "너바 보야"],
    ),
    "stars": Rule(
        [*MILD, "sad", "gosh*", "shut up"],
        ["h**k", "pa**word", "p******d", "oh he**", "d*r*", "g***ing", "sh** up", "**a** he**"],
        ["****", "h**2", "h*****k", "he***", "s*d", "g***", "**so he** said", "*he*", "**ck"],
    ),
    "arithmetic and timestamps": Rule(
        ["ostle", "chlorine", "pint*", "ворс"],
        ["05t13", "ch*0***e", "pi**s", "в0рс"],
        ["2024-01-05T13:22:01Z", "x = c*10***e", "pi**2", "B0pc"],
    ),
    "rows of strokes": Rule(
        ["illegal", "idiot", "kill", "heck"],
        ["111egal", "|||egal", "id111111ot", "ki||", "||1diot||", "wow!!! 1diot", "a*b h**k"],
        ["|!|1diot", "i d | o t", "a*b*h**k", "h**kkkk"],
    ),
    "masks": Rule(
        ["shut up", "heck", "机密"],
        ["shut **up**", "shut **_up_**", "**shut_**_up", "**机**密文", "机**密**"],
        ["shut **** up", "shut ** up", "shut_****_up", "h.e.**.c.k", "这机**密文", "shut _**_ up"],
    ),
    "wildcards in disguise": Rule(
        ["heck*", "*darn*"],
        ["h3cking", "h e c k i n g", "xXd4rnXx", "god d a r n", "goshd**ned", "heeecks"],
        ["the ck file", "h e c kind", "sad a r n"],
    ),
    "few real letters": Rule(
        ["idiot", "stress", "asset", "hell", "taxi"],
        ["1d107", "57r3$5", "45$3t", "1 d 1 0 7", "t4x!"],
        ["A5537", "4553t", "45537", "$7$355", "h311", "7@x", "tax!!!"],
    ),
    "stacked": Rule(
        [*MILD, "shut up"],
        [
            *(
                "H 3 с K",
                "ｈ３ｃｋ",
                "h.3.3.3.c.k",
                "h eee c k",
                "h e lll",
                "$ 3 c r 3 t",
                "hё3еck",
            ),
            *(
                "**d**\u200b4**ŕ**n",
                "5huuut-úp",
                tags("h 3 c k"),
                "ⓗ ⓔ ⓒ ⓚ",
                "с\u0336 h\u0336е\u0336ck",
            ),
        ],
        ["c h 3 с k", "ｈ３ｌｌ０", "s h 3 l l"],
    ),
}
