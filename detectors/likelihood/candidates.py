"""What the detector chooses between: pairs of a language and a legacy encoding, each with a prior.

The weights are rough estimates of how much legacy text there is. Those of Russian, Greek, Hebrew and Arabic, which
short inputs confuse most, were then adjusted on dev.
"""

from typing import NamedTuple

# Models that are not of one language.
MIXED = "western"  # names and words of many western languages together
DRAWING = "drawing"  # boxes and shading
WIDE_MARKS = "wide_marks"  # English, with marks and letters from an East Asian keyboard
WORLD = "world"  # every language, for UTF-8 in those that have no model of their own
HALF_WIDTH_KANA = "ja_half_width"
VISUAL_HEBREW = "he_visual"  # stored from left to right

Shares = dict[str, float]

WESTERN: Shares = {"cp1252": 92, "iso8859-15": 3, "cp850": 2, "mac-roman": 2, "cp437": 1}
NORDIC: Shares = {**WESTERN, "iso8859-10": 0.3}
CENTRAL: Shares = {"cp1250": 58, "iso8859-2": 37, "cp852": 4, "mac-latin2": 0.3}
BALTIC: Shares = {"cp1257": 75, "iso8859-13": 15, "iso8859-4": 8, "cp775": 2}
CYRILLIC: Shares = {"cp1251": 90, "iso8859-5": 4, "mac-cyrillic": 1, "cp855": 1}
EAST_ASIAN_SYMBOLS: Shares = {"gb18030": 1.5, "cp932": 1.5, "cp949": 0.5, "cp950": 0.3, "euc_jp": 0.3}

# language: (its weight, the weights of its encodings)
USAGE: dict[str, tuple[float, Shares]] = {
    "en": (10, {**WESTERN, "cp1251": 3, "cp1250": 2, "cp1254": 0.5, "cp1253": 0.3, "cp1255": 0.3}),
    WIDE_MARKS: (0.6, EAST_ASIAN_SYMBOLS),
    MIXED: (3, WESTERN),
    DRAWING: (0.5, {"cp437": 70, "cp866": 15, "cp850": 10, "koi8-r": 2, **EAST_ASIAN_SYMBOLS}),
    "de": (6, {**WESTERN, "cp1250": 1}),
    "fr": (6, {**WESTERN, "cp863": 0.05}),
    "es": (5, WESTERN),
    "pt": (4, {**WESTERN, "cp860": 0.2}),
    "it": (2.5, WESTERN),
    "nl": (1, WESTERN),
    "sv": (1.2, NORDIC),
    "da": (0.7, {**NORDIC, "cp865": 0.5}),
    "nb": (0.7, {**NORDIC, "cp865": 0.5}),
    "fi": (0.8, NORDIC),
    "is": (0.15, {"cp1252": 92, "iso8859-10": 3, "cp850": 2, "cp861": 1, "mac-iceland": 1}),
    "ca": (0.5, {"cp1252": 94, "iso8859-15": 4, "cp850": 2}),
    "sq": (0.1, {"cp1252": 80, "cp1250": 20}),
    "ga": (0.05, {"cp1252": 90, "iso8859-14": 10}),
    "cy": (0.03, {"cp1252": 60, "iso8859-14": 40}),
    "pl": (3, CENTRAL),
    "cs": (2.2, CENTRAL),
    "hu": (1.7, {**CENTRAL, "cp1252": 5}),
    "sk": (0.9, CENTRAL),
    "hr": (1, CENTRAL),
    "sl": (0.5, CENTRAL),
    "ro": (0.8, {**CENTRAL, "iso8859-16": 8}),
    "lt": (0.4, BALTIC),
    "lv": (0.3, BALTIC),
    "et": (0.3, {"cp1257": 45, "cp1252": 30, "iso8859-15": 15, "iso8859-13": 5, "iso8859-4": 5}),
    "tr": (2.2, {"cp1254": 96, "cp857": 2, "iso8859-3": 1, "mac-turkish": 0.2}),
    "eo": (0.05, {"iso8859-3": 1}),
    "mt": (0.02, {"iso8859-3": 1}),
    "vi": (0.2, {"cp1258": 1}),
    "ru": (9, {"cp1251": 76, "koi8-r": 14, "cp866": 7, "iso8859-5": 1.5, "mac-cyrillic": 1, "cp855": 0.5}),
    "uk": (1.5, {**CYRILLIC, "koi8-u": 12, "cp866": 2, "cp1125": 0.5}),
    "bg": (1.2, {**CYRILLIC, "koi8-r": 1}),
    "sr": (0.4, CYRILLIC),
    "mk": (0.15, CYRILLIC),
    "be": (0.25, {"cp1251": 92, "cp866": 4, "iso8859-5": 4}),
    "kk": (0.05, {"kz1048": 1}),
    "el": (2, {"cp1253": 55, "iso8859-7": 42, "cp737": 2, "cp869": 0.3, "mac-greek": 0.3}),
    "he": (1.8, {"cp1255": 85, "iso8859-8": 13, "cp862": 2}),
    VISUAL_HEBREW: (0.1, {"iso8859-8": 70, "cp1255": 20, "cp862": 10}),
    "ar": (1.4, {"cp1256": 92, "iso8859-6": 7, "cp720": 1}),
    "fa": (0.25, {"cp1256": 1}),
    "ur": (0.03, {"cp1256": 1}),
    "th": (0.8, {"cp874": 1}),
    "ja": (10, {"cp932": 72, "euc_jp": 28, "gb18030": 0.1, "cp949": 0.02}),
    HALF_WIDTH_KANA: (0.15, {"cp932": 99, "euc_jp": 1}),
    "zh": (11, {"gb18030": 1}),
    "zh_Hant": (3, {"cp950": 92, "gb18030": 5, "cp932": 1.5, "euc_jp": 0.7, "cp949": 0.7}),
    "ko": (4, {"cp949": 99, "johab": 0.3}),
}
OTHER_SCRIPTS = {
    "ru", "uk", "bg", "sr", "mk", "be", "kk", "el", "he", VISUAL_HEBREW, "ar", "fa", "ur", "th",
    "ja", HALF_WIDTH_KANA, "zh", "zh_Hant", "ko",
}  # fmt: skip
# The languages that a caller may prefer, and the models of those tags that have not just one of that name.
MODEL_LANGUAGES = frozenset(language for language in USAGE if len(language) == 2)
KINDRED = {
    "ja": ("ja", HALF_WIDTH_KANA), "he": ("he", VISUAL_HEBREW), "no": ("nb",), "nn": ("nb",), "bs": ("hr",),
    "sr": ("sr", "hr"), "zh": ("zh", "zh_Hant"),
    **dict.fromkeys(("zh-cn", "zh-hans"), ("zh",)), **dict.fromkeys(("zh-tw", "zh-hk", "zh-hant"), ("zh_Hant",)),
}  # fmt: skip

# Near twins share a model. The answer is the first that is allowed and decodes the input.
VARIANTS = {
    "cp1252": ("cp1252", "iso8859-1"),
    "cp1254": ("cp1254", "iso8859-9"),
    "cp850": ("cp850", "cp858"),
    "cp874": ("cp874", "iso8859-11", "tis-620"),
    "cp932": ("cp932", "shift_jis", "shift_jis_2004"),
    "cp949": ("cp949", "euc_kr"),
    "cp950": ("cp950", "big5", "big5hkscs"),
    "euc_jp": ("euc_jp", "euc_jis_2004"),
    "gb18030": ("gb18030", "gbk", "gb2312"),
}
MULTI_BYTE = frozenset({"cp932", "cp949", "cp950", "euc_jp", "gb18030", "johab"})


class Candidate(NamedTuple):
    language: str
    encoding: str
    prior: float


def variants(encoding: str) -> tuple[str, ...]:
    return VARIANTS.get(encoding, (encoding,))


_TOTAL = sum(weight for weight, _ in USAGE.values())
LANGUAGES = (*USAGE, WORLD)
LEGACY_ENCODINGS = tuple(dict.fromkeys(encoding for _, shares in USAGE.values() for encoding in shares))
LEGACY_CANDIDATES = tuple(
    Candidate(language, encoding, weight / _TOTAL * shares[encoding] / sum(shares.values()))
    for encoding in LEGACY_ENCODINGS
    for language, (weight, shares) in USAGE.items()
    if encoding in shares
)
# UTF-8 is far commoner than all legacy encodings together, and holds rare characters more often.
UTF8_ODDS = 64
# Candidates and codecs are in the order of their encodings.
ENCODINGS = (*LEGACY_ENCODINGS, "utf-8")
CANDIDATES = (
    *LEGACY_CANDIDATES,
    *(Candidate(name, "utf-8", UTF8_ODDS * 0.9 * weight / _TOTAL) for name, (weight, _) in USAGE.items()),
    Candidate(WORLD, "utf-8", UTF8_ODDS * 0.1),
)
CODECS = (*(codec for encoding in ENCODINGS for codec in variants(encoding)), "ascii")
