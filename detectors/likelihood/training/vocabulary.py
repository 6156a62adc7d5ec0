"""The weighted words that each language's model learns from."""

import random
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from encbench.detectors.likelihood.candidates import (
    DRAWING,
    HALF_WIDTH_KANA,
    LANGUAGES,
    MIXED,
    USAGE,
    VISUAL_HEBREW,
    WIDE_MARKS,
    WORLD,
)

Patterns = dict[float, str]
Weights = dict[str, float]
Frequencies = Sequence[tuple[str, float]]

WORD = re.compile(r"[^\0-/:-?]+")
UNSPACED = ("ja", "zh", "zh_Hant", "th")
EAST_ASIAN = ("ja", "zh", "zh_Hant", "ko")
# The detector counts a word once however often it comes, and meets more names than a corpus holds.
FLATTENING = 0.7

# Symbols in their usual places, with rough weights. "w" stands for a word and "9" for a number.
SYMBOLS: Patterns = {
    40: "© – w’s",
    15: "€ 9€ “w w” — \xa0 w\xa0w w’t w® •",
    6: "©9 ‘w w’ w… w™ · § 9° 9°C «w w» w—w w\xa0 \xa0w \xa0\xa0\xa0 £9 w’w w´s » 9–9 ” “",
    2: "® … « ± ±9 × 9×9 µs 9µm µ m² ½ 9½ §9 €9 £ ° n° Nº 9º 9ª ¶ w–w •w ·w w·w ©w w© ™ ’ w´w ´ w\xadw "
    "9\xa0w w\xa09 „w w“ —w w— w°",
    0.4: "¼ ¾ m³ w² w¹ ¢ 9¢ ¥ ¥9 ¬ ¦ ÷ † ‡ ‰ ¨ ¯ ¸ ¡ ¿ ‹ › № №9 ƒ ¯¯¯¯ "
    "···· ———— ■ ≤ ≥ ≈ √ ∞ π Ω α β γ δ ε θ λ μ σ φ ω Δ Σ Δw μw → ∙ w´ ´w ‚w",
}
_ANY_SYMBOL = "¡¢£¤¥¦§¨©ª«¬®¯°±²³´µ¶·¸¹º»¼½¾¿×÷€‚„…†‡ˆ‰‹‘’“”•–—˜™›"
SYMBOLS[0.05] = " ".join(
    form.format(one) for one in _ANY_SYMBOL for form in ("{}", "w{}", "{}w", "9{}", "w{}w")
)
# Any of them may also rule a line.
SYMBOLS[0.15] = " ".join(one * 6 for one in _ANY_SYMBOL if one != "¤")
EAST_ASIAN_SYMBOLS: Patterns = {
    20: "\u3000 \u3000w \u3000\u3000w w\u3000w w： （w） w、w w。 w，w",
    5: "※w ■w ●w ・w ★w ○ ◆w 【w】 「w」 “w” 《w》 w！ w？ w～w → w→w w… "
    "9年9月9日 第9 １ ２w ３ ０ × ━━━━ ──── w；",
    1: "☆ ◎ ◇ □ ▲ △ ▼ ▽ ← ↑ ↓ ⇒ 『w』 〈w〉 ［w］ ＜w＞ ＊ ＃ ＝ ＋ － ／ ％ ＆ ＠ "
    "． ｜ ＿ 〜 ♪ ① ② ③ ④ ⑤ Ⅰ Ⅱ Ⅲ "
    "９℃ ￥ ４ ５ ６ ７ ８ Ａ Ｂ Ｃ ＰＣ ＯＫ ｗ α β —— …… ―― │ ├─ └─ ┃ ＊＊＊＊ ＝＝＝＝ －－－－ 〒",
}
BOXES: Patterns = {
    10: "│ ║ ──────── ════════ │w ║w w│ ████ ░░░░",
    3: "┌────┐ └────┘ ├────┤ ╔════╗ ╚════╝ ╠════╣ ├── └── ──┬── ──┴── ──┼── ▄▄▄▄ ▀▀▀▀ ▒▒▒▒ ▓▓▓▓ █ ■ ─ │9",
    1: "══╦══ ══╩══ ══╬══ ══╤══ ══╧══ ══╪══ ╟────╢ ╞════╡ ╒════╕ ╘════╛ ╓────╖ ╙────╜ ──╥── ──╨── ──╫── "
    "▄██▄ ▀██▀ ▐██▌ █▀▀█ █▄▄█ ░▒▓█ █▓▒░ ▌ ▐ ▄ ▀ ░ ▒ ▓ ┏━━━━┓ ┗━━━━┛ ┣━━┫ ┃",
}
LOOK_ALIKES = dict(zip("аеорсухні", "aeopcyxhi", strict=True))
VOWEL_POINTS = {
    "ar": "\u064e\u064e\u064f\u0650\u0651\u0652",
    "he": "\u05b0\u05b4\u05b5\u05b6\u05b7\u05b8\u05b9\u05bc",
}
# Words that English has borrowed with their accents.
LOANS = "café résumé naïve cliché déjà à fiancée façade über señor voilà rôle entrée exposé piñata"


def vocabularies(
    lines: Mapping[str, Sequence[str]], frequencies: Mapping[str, Frequencies]
) -> dict[str, Weights]:
    """For each model, words with weights that stand for counts."""
    generator = random.Random(0)
    english = [word for word, _ in frequencies["en"][:3000] if word.isascii() and word.isalpha()]
    own = {
        language: _own_words(language, lines.get(language, ()), frequencies.get(language, ()), generator)
        for language in sorted({*lines, *frequencies})
    }
    commonest = {
        name: dict(Counter(words).most_common(2000)) for name, words in own.items() if len(words) > 50
    }
    own[WORLD] = _mixed([(words, 1) for words in commonest.values()], 1e5)
    # A small total makes for a smooth model, as it should be for languages that have none of their own.
    western = [
        (words, USAGE.get(name, (0.1,))[0] ** 0.5) for name, words in commonest.items() if _is_western(words)
    ]
    own[MIXED] = _mixed(western, 5e3)
    own[VISUAL_HEBREW] = {word[::-1]: weight for word, weight in own["he"].items()}
    own[HALF_WIDTH_KANA] = _mixed([(_half_width(frequencies["ja"]), 1)], 1e4)
    own[DRAWING] = _mixed([(_filled(BOXES, english, generator), 1)], 3000)
    contractions = {
        word.replace("'", "’"): share**FLATTENING for word, share in frequencies["en"] if "'" in word
    }
    foreign = _mixed([(dict.fromkeys(LOANS.split(), 1), 2), (own[MIXED], 3)], 1)
    own["en"] = _mixed([(_filled(SYMBOLS, english, generator), 7), (contractions, 2), (foreign, 1)], 2e4)
    wide = [(_filled(EAST_ASIAN_SYMBOLS, english, generator), 5), (_full_width(english, generator), 1)]
    own[WIDE_MARKS] = _mixed([*wide, (_filled(SYMBOLS, english, generator), 4)], 1e4)

    found = {}
    for language in LANGUAGES:
        words = own[language]
        common = [word[:8] for word, _ in Counter(words).most_common(3000)]
        parts = [
            (words, 1.0),
            (_filled(SYMBOLS, common + english, generator), 0.01 if language in EAST_ASIAN else 0.04),
        ]
        parts.append((_filled(BOXES, common, generator), 0.003))
        # Identifiers, escapes and numbers are written right against words.
        parts.append(
            ({_glued(word, english, generator): 1 for word in common}, 0.06 if language in UNSPACED else 0.02)
        )
        if language in EAST_ASIAN:
            parts.append((_filled(EAST_ASIAN_SYMBOLS, common, generator), 0.15))
            parts.append((_mixed(wide, 1), 0.03))
        if language in ("ru", "uk", "be", "bg"):
            parts.append(({_with_look_alikes(word, generator): 1 for word in common}, 0.01))
        if language in VOWEL_POINTS:
            parts.append(({_pointed(word, VOWEL_POINTS[language], generator): 1 for word in common}, 0.01))
        if language == "ja":
            parts.append((own[HALF_WIDTH_KANA], 0.005))
        found[language] = _mixed(parts, sum(words.values()))
    return found


def _own_words(
    language: str, lines: Sequence[str], frequencies: Frequencies, generator: random.Random
) -> Weights:
    written = Counter(word for word in WORD.findall("\n".join(lines).lower()) if not word.isascii())
    in_lines = {word: count**FLATTENING for word, count in written.items()}
    listed = [(word, frequency**FLATTENING) for word, frequency in frequencies if not word.isascii()]
    if language == "el":  # case folding took the final sigma
        listed = [(re.sub("σ$", "ς", word), weight) for word, weight in listed]
    in_list: Weights = dict(listed)
    if listed and language in UNSPACED:
        drawn = generator.choices(list(in_list), list(in_list.values()), k=400_000)
        in_list = dict(Counter("".join(drawn[start : start + 4]) for start in range(0, len(drawn), 4)))
    # A word list knows more of a language than a few applications do, but nothing of its punctuation.
    total = sum(in_lines.values())
    words = _mixed([(in_lines, min(1, total / 5000)), (in_list, 1)], total + 2 * len(in_list))
    return {_tones_apart(word): weight for word, weight in words.items()} if language == "vi" else words


def _is_western(words: Collection[str]) -> bool:
    return b"".join(word.encode("cp1252", "replace") for word in words).count(b"?") < len(words) / 20


def _mixed(parts: Iterable[tuple[Mapping[str, float], float]], total: float) -> Weights:
    """The parts in the given proportions, with weights that sum to `total`."""
    parts = [(words, share) for words, share in parts if words]
    shares = sum(share for _, share in parts)
    mixed: Weights = {}
    for words, share in parts:
        scale = total * share / shares / sum(words.values())
        for word, weight in words.items():
            mixed[word] = mixed.get(word, 0) + weight * scale
    return mixed


def _filled(patterns: Patterns, words: Sequence[str], generator: random.Random) -> Weights:
    def fill(slot: re.Match[str]) -> str:
        return generator.choice(words) if slot[0] == "w" else "0" * generator.randint(1, 4)

    filled: Weights = {}
    for weight, listed in patterns.items():
        for pattern in listed.split(" ") * 60:
            word = re.sub("[w9]", fill, pattern)
            filled[word] = filled.get(word, 0) + weight
    return filled


def _glued(word: str, english: Sequence[str], generator: random.Random) -> str:
    other = generator.choice(
        [generator.choice(english), generator.choice(english), "0" * generator.randint(1, 3), " n"]
    )
    return other + word if generator.random() < 0.5 else word + other


def _with_look_alikes(word: str, generator: random.Random) -> str:
    """Cyrillic with some Latin letters, as old mail gateways and keyboards left it."""
    return "".join(LOOK_ALIKES.get(letter, letter) if generator.random() < 0.6 else letter for letter in word)


def _pointed(word: str, points: str, generator: random.Random) -> str:
    """Word lists have no vowel points; scripture and poetry do."""
    return "".join(letter + generator.choice(points) for letter in word)


def _full_width(english: Sequence[str], generator: random.Random) -> Weights:
    """Abbreviations, words, numbers and runs of punctuation."""
    words = [generator.choice([word[:2].upper(), word[:3].upper(), word.upper(), word]) for word in english]
    for characters in (string.digits, string.punctuation):
        words += ["".join(generator.choices(characters, k=generator.randint(1, 3))) for _ in english[::3]]
    return dict(Counter("".join(chr(ord(narrow) + 0xFEE0) for narrow in word) for word in words))


def _half_width(frequencies: Frequencies) -> Weights:
    narrow = {unicodedata.normalize("NFKC", chr(code)): chr(code) for code in range(0xFF61, 0xFFA0)}
    table = str.maketrans(narrow)
    return {
        unicodedata.normalize("NFD", word).translate(table): frequency**FLATTENING
        for word, frequency in frequencies
        if re.fullmatch("[ァ-ヴー]{2,}", word)
    }


def _tones_apart(word: str) -> str:
    """Vietnamese as windows-1258 holds it: most tones are characters of their own."""

    def written(letter: str) -> str:
        parts = unicodedata.normalize("NFD", letter)
        tones = "".join(part for part in parts if part in "\u0300\u0301\u0303\u0309\u0323")
        bare = unicodedata.normalize("NFC", parts.translate(dict.fromkeys(map(ord, tones))))
        return letter if letter.encode("cp1258", "ignore") else bare + tones

    return "".join(map(written, word))
