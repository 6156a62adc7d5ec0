import codecs
import io
import pickle
import random
import subprocess
import sys
import tracemalloc
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encbench.detectors.base import NOT_TEXT, DetectorError
from encbench.detectors.likelihood import Damage, Likelihood, decode, detect, detect_batch, detect_file
from encbench.detectors.likelihood.structure import has_signature

SUPPORTED = sorted(Likelihood.encodings)
# More than is ever read at once.
FILLER = b"A plain line of English, with nothing to learn from.\n" * 45_000

TEXTS = {
    "L'été dernier, nous sommes allés à la forêt près du château.": "cp1252 cp850 cp437 mac-roman cp863",
    "Le cœur de l'œuvre coûte 20 €, ma sœur.": "cp1252 iso8859-15",
    "Die Größe der Häuser ändert sich für die Schüler.": "cp1252 cp850 mac-roman cp037 cp273",
    "Þetta er góður dagur til að fara út í náttúruna.": "cp1252 iso8859-10 cp861 mac-iceland",
    "Příští týden půjdeme s dětmi do školy, protože už začíná září.": "cp1250 iso8859-2 cp852 mac-latin2",
    "Wczoraj wzięliśmy książkę, którą można było przeczytać później.": "cp1250 iso8859-2 cp852",
    "Rytoj važiuosime į kaimą, nes ten mūsų laukia šeimos šventė.": "cp1257 iso8859-13 iso8859-4 cp775",
    "Çocuklar yarın sabah öğretmenleriyle şehir dışına çıkacak.": "cp1254 iso8859-3 cp857",
    "Ĉiuj infanoj ŝatas manĝi freŝajn pomojn antaŭ la lernejo.": "iso8859-3",
    "Утром мы вышли из дома. Я взял хлеб и яблоки.": "cp1251 koi8-r cp866 iso8859-5 mac-cyrillic cp855",
    "Вранці ми їхали до міста, де є великі старі будинки.": "cp1251 koi8-u cp1125",
    "Το πρωί πήγαμε στη θάλασσα. Άρχισε όμως να βρέχει.": "cp1253 iso8859-7 cp737 cp869 mac-greek",
    "בבוקר יצאנו מהבית והלכנו אל הים עם הילדים.": "cp1255 iso8859-8 cp862",
    "في الصباح خرجنا من البيت وذهبنا إلى المدرسة.": "cp1256 iso8859-6 cp720",
    "ตอนเช้าเราออกจากบ้านแล้วเดินไปที่โรงเรียน": "cp874 tis-620",
    "Buô\u0309i sáng chúng tôi đi đê\u0301n trươ\u0300ng ho\u0323c.": "cp1258",
    "朝、家を出てから駅までバスで行きました。": "cp932 euc_jp iso2022_jp utf-16-le utf-16-be",
    "早上我们从家里出发，坐车去了学校。": "gbk gb18030 hz utf-16-le utf-16-be",
    "早上我們從家裡出發，坐車去了學校。": "cp950 gbk",
    "아침에 우리는 집을 나와서 학교에 갔습니다.": "cp949 johab iso2022_kr",
    "Mâine mergem la școală și spunem „bună dimineața”.": "iso8859-16",
    "Plain, or naïve 😀": "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be",
}
WRITTEN = [(text, encoding) for text, encodings in TEXTS.items() for encoding in encodings.split()]


def decoded(data, encoding):
    """Leniently only at the end, where a character may be cut."""
    return codecs.getincrementaldecoder(encoding)().decode(data)


def decodes(data, encoding):
    try:
        decoded(data, encoding)
    except UnicodeError:
        return False
    return True


def read(data, **options):
    return decoded(data, detect(data, **options).encoding)


@st.composite
def damaged_text(draw):
    text, encoding = draw(st.sampled_from(WRITTEN))
    data = (text * draw(st.sampled_from([1, 1, 1, 5, 100]))).encode(encoding)
    start, end = sorted(draw(st.tuples(*[st.integers(0, len(data))] * 2)))
    return data[:start] + draw(st.binary(max_size=2)) + data[end:][: draw(st.integers(0, 9000))]


INPUTS = st.binary(max_size=40) | damaged_text() | st.text(max_size=8).map(str.encode)
quickly = settings(derandomize=True, deadline=None, max_examples=400)


@pytest.mark.parametrize(("text", "encoding"), WRITTEN, ids=[encoding for _, encoding in WRITTEN])
def test_a_sentence_is_read_alone_and_deep_in_markup(text, encoding):
    page = "<li><a href='page.html'>Next page</a></li>\n" * 200
    for whole in (text, f"{page}<p>{text}</p>{page}"):
        assert read(whole.encode(encoding)) == whole


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id,größe\n1,2\n3,4\n", "cp1252"),
        ("# Copyright © 2004\nint x = 1;\n", "cp1252"),
        ("temperature;20°C\n", "cp1252"),
        ("café", "cp1252"),
        ("name;cost\npen;3,20 €\n", "iso8859-15"),
        ("ORDER 0042 SHIPPED      ORDER 0043 HELD         ", "cp500"),
        ("Call us today! It is free!", "cp037"),
        ("Call us today! It is free!", "cp500"),
        ("Το πρωί πήγαμε στη θάλασσα με τα παιδιά.", "cp875"),
        ("\ufeffnaïve + 日本", "utf-7"),
        ("It’s a “test” – no more.", "cp1252"),
        *((f"see {character} 12", "utf-8") for character in "§ºé’😀łΩλəȘǳɸ"),
        ("中文", "gbk"),
        ("目录", "gbk"),  # also valid UTF-8
        ("日本語", "cp932"),
        ("日本語", "euc_jp"),
        ("ﾌｧｲﾙ", "cp932"),
        ("한국어", "cp949"),
        ("привет", "cp1251"),
        ("привет", "koi8-r"),
        ("ОТЧЕТ ЗА МЕСЯЦ", "cp1251"),
        ("ОТЧЕТ ЗА МЕСЯЦ", "koi8-r"),
        ("Привет", "utf-16-le"),  # also valid ASCII
        ("Привет", "utf-16-be"),
        ("To je naša škola.", "cp1250"),
        ("To je naša škola.", "iso8859-2"),
        ("новая книга", "mac-cyrillic"),
        ("┌──────┐\n│ Menu │\n└──────┘\n", "cp437"),
        ("┌──────┐\n│ Меню │\n└──────┘\n", "cp866"),
    ],
)
def test_inputs_with_little_evidence(text, encoding):
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"a",
        b"y = ++x-1;",
        b"sha1 +AGEAYg-9f",
        b'(format t "~{~a~}" items) ~{name~}',
        b"GIF89a is an old format, and %PDF-1.4 another.",
        b"one\0two\0three\0",
        b"\x1b[1mbold\x1b(B\x1b[m",
        b"text" + bytes(99),
    ],
)
def test_ascii(data):
    assert detect(data).encoding == "ascii"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "cp932", "euc_jp", "utf-16", "utf-16-le", "utf-32-be", "gb18030"]
)
def test_a_cut_last_character_is_forgiven(encoding):
    text = "今日は天気がいいので、公園を散歩します"
    assert read(text.encode(encoding)[:-1]) == text[:-1]


def test_a_cut_character_may_be_all_there_is():
    assert detect("’".encode()[:2], allowed=["utf-8"]).encoding == "utf-8"


@quickly
@given(
    st.lists(
        st.sampled_from(b"a\x80\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf4\xf5"), max_size=4
    ).map(bytes),
    st.sampled_from([0, 1, 2046, 2047, 2048, 5000, 5001, 9999, 10_000]),
)
def test_long_utf8_is_valid_exactly_when_python_says_so(inserted, at):
    text = "ж日".encode() * 2000
    data = text[:at] + inserted + text[at:]
    found = detect(data)
    assert found.encoding == "utf-8"
    assert bool(found.damage) != decodes(data, "utf-8")


@pytest.mark.parametrize("text", ["### ðŸ§ª Testing\n", "| ðŸŸ¡ open |", "ðŸŽ¯", "reĹľimĹŻ"])
def test_a_little_garbled_text_saved_as_utf8_is_utf8(text):
    assert detect(text.encode()).encoding == "utf-8"


@quickly
@given(
    st.sampled_from(
        [
            (text, one)
            for text, one in WRITTEN
            if one in ("cp932", "euc_jp", "gb18030", "gbk", "cp950", "cp949")
        ]
    ),
    st.sampled_from(["", " ", "\n", " and a few plain words "]),
    st.binary(max_size=4),
    st.integers(0, 2000),
    st.integers(0, 3),
)
def test_long_east_asian_text_is_damaged_exactly_when_python_says_so(written, gap, inserted, at, cut):
    text, encoding = written
    whole = ((text + gap) * 60).encode(encoding)
    data = whole[:at] + inserted + whole[at : len(whole) - cut]
    found = detect(data, allowed=[encoding])
    assert found.encoding is None or bool(found.damage) != decodes(data, encoding)
    assert found.encoding or not decodes(data, encoding)


@pytest.mark.parametrize("text", ["Nie je možné", "20 °C, ½ prix", "да нет", "鬼車 (C)", "é"])
def test_where_the_text_lies_does_not_change_the_answer(text):
    encoding = next(
        one for one in ("cp1252", "cp1251", "euc_jp") if "?" not in str(text.encode(one, "replace"), one)
    )
    # Every offset within a piece, and on both sides of the edge of a chunk.
    pages = [b"<p>".rjust(size, b"\n") + text.encode(encoding) + b"</p>" * 150 for size in range(490, 520)]
    assert len(set(map(detect, pages))) == 1


@pytest.mark.parametrize("shift", range(8))
def test_a_character_is_not_completed_across_a_run_of_ascii(shift):
    four_bytes = "😀".encode("gb18030")
    start = "早上我们从家里出发".encode("gb18030") + b" " * shift
    assert detect(start + four_bytes + b"a" * 4000) == ("gb18030", 0.999, ())
    assert detect(start + four_bytes[:2] + b"a" * 4000 + four_bytes[2:]).damage


def test_one_letter_anywhere_tells_siblings_apart():
    common = "Ten dom był bardzo duży, więc mogę tam żyć.\n" * 200
    for encoding in ("cp1250", "iso8859-2"):
        text = common + "ktoś\n" + common
        assert read(text.encode(encoding)) == text


def test_a_repeated_symbol_does_not_drown_the_words():
    text = "".join(f"<td>\xa0{number}</td>" for number in range(500)) + "Příští týden"
    assert read(text.encode("cp1250")) == text


@pytest.mark.parametrize(
    "data",
    [
        random.Random(1).randbytes(3000),
        random.Random(2).randbytes(3000).replace(b"\0", b""),
        zlib.compress(" ".join(TEXTS).encode()),
        b"".join(number.to_bytes(4, "little") for number in range(200)),
        bytes(100),
        b"%PDF-1.4\n" + b"1 0 obj << >> endobj\n" * 90 + random.Random(4).randbytes(300).replace(b"\0", b""),
        random.Random(3).randbytes(3_000_000),
        b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n" + b"1 0 obj << >> endobj\n" * 50,
    ],
    ids=[
        "noise",
        "noise without NUL",
        "compressed",
        "numbers",
        "zeros",
        "a stream among text",
        "large",
        "PDF",
    ],
)
def test_binary_data_is_not_text(data):
    assert detect(data).encoding is None
    assert Likelihood().detect(data)[0] == NOT_TEXT


RUSSIAN = "Утром мы вышли из дома и пошли к реке.\n"
CHINESE = "早上我們從家裡出發，坐車去了學校。\n"
JAPANESE = "朝、家を出てから駅までバスで行きました。\n"
FRENCH = "L'été dernier, nous sommes allés à la forêt près du château.\n"


@pytest.mark.parametrize("lines", [2, 300, 30_000])
@pytest.mark.parametrize(
    ("text", "encoding", "stray"),
    [
        (RUSSIAN, "utf-8", b"\xff"),
        (RUSSIAN, "utf-8", b"\xd0"),
        (RUSSIAN, "cp1251", b"\x98"),
        (FRENCH, "utf-8", b"\x81"),
        (CHINESE, "gb18030", b"\xa5"),
        (CHINESE, "cp950", b"\xa5"),
        (JAPANESE, "cp932", b"\x82"),
        (JAPANESE, "euc_jp", b"\xa4"),
        (JAPANESE, "iso2022_jp", b"\xa4"),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_a_stray_byte_is_found_and_spoils_nothing_else(text, encoding, stray, lines):
    half = (text * lines).encode(encoding)
    data = half + stray + b"\n" + half
    found = detect(data)
    assert (found.encoding, found.damage, found.is_mixed) == (
        encoding,
        (Damage(len(half), len(half) + 1),),
        False,
    )
    assert found.confidence > 0.9
    assert found.decode(data).split("\ufffd\n") == [text * lines] * 2


@pytest.mark.parametrize("lines", [4, 30_000])
@pytest.mark.parametrize(
    ("text", "encoding", "other_text", "other"),
    [
        (FRENCH, "utf-8", "Dernière révision\n", "cp1252"),
        (RUSSIAN, "utf-8", "Вторая часть книги\n", "koi8-r"),
        (JAPANESE, "utf-8", "日本語のファイルです\n", "cp932"),
        (FRENCH, "cp1252", "It’s the Dernière révision of the café\n", "utf-8"),
        (RUSSIAN, "cp1251", "Вторая замечательная книга\n", "utf-8"),
        (CHINESE, "cp950", "欢迎访问我们的网站\n", "utf-8"),
        (CHINESE, "gb18030", "欢迎访问我们的新网站\n", "utf-8"),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_a_part_in_another_encoding_is_found_and_read(text, encoding, other_text, other, lines):
    half, part = (text * lines).encode(encoding), other_text.encode(other)
    data = half + part + half
    found = detect(data)
    assert (found.encoding, found.is_mixed) == (encoding, True)
    assert all(len(half) <= one.start < one.end <= len(half + part) for one in found.damage)
    assert {one.encoding for one in found.damage} == {other}
    assert decode(data).split(other_text) == [text * lines] * 2


def test_all_parts_are_decoded_though_a_thousand_are_listed():
    data = (FRENCH.encode() + "Dernière partie\n".encode("cp1252")) * 1100
    found = pickle.loads(pickle.dumps(detect(data)))
    assert len(found.damage) == 1000
    assert found.decode(data) == (FRENCH + "Dernière partie\n") * 1100


def test_a_byte_order_mark_outlasts_damage():
    data = (RUSSIAN * 3).encode("utf-16") + b"\0\xdc" + RUSSIAN.encode("utf-16-le")
    assert decode(data) == RUSSIAN * 3 + "\ufffd" + RUSSIAN
    assert decode(codecs.BOM_UTF8 + b"one \x81 two") == "one \ufffd two"


@pytest.mark.parametrize(
    ("declaration", "text", "encoding"),
    [
        ('<meta charset="{}">', "<p>και</p>", "windows-1253"),
        ("<?xml version='1.0' encoding='{}'?>", "<p>școală</p>", "ISO-8859-16"),
        ("# -*- coding: {} -*-\n", "# milionů\n", "cp1250"),
        ("\\usepackage[{}]{{inputenc}}\n", "kaç ağ\n", "latin5"),
    ],
)
def test_a_declaration_settles_a_close_call_but_not_a_clear_one(declaration, text, encoding):
    head = declaration.format(encoding)
    assert read((head + text).encode(encoding)) == head + text
    for other in ("koi8-r", "utf-8"):
        assert read((head + RUSSIAN).encode(other)) == head + RUSSIAN


@pytest.mark.parametrize("prefer", ["he", ["he-IL"], ["windows-1255"], ["fi", "hebrew"]])
def test_a_preference_settles_a_close_call_and_excludes_nothing(prefer):
    assert read("שמ".encode("cp1255"), prefer=prefer) == "שמ"
    assert detect("שמ".encode("cp1255"), prefer=prefer).confidence > 0.9
    assert read(RUSSIAN.encode("cp1251"), prefer=prefer) == RUSSIAN


def test_a_wrong_preference_is_refused():
    with pytest.raises(DetectorError, match="klingon"):
        detect(b"a", prefer=["klingon"])


def test_confidence_is_high_for_names_and_low_for_a_guess():
    names = "Błażej Żółtowski\nŚwiętosław Gżegżółka\nJędrzej Dźwigała\nŁucja Źrebiec\n"
    for encoding in ("cp1250", "iso8859-2"):
        assert detect(names.encode(encoding))[:2] == (encoding, pytest.approx(1, abs=0.05))
    # Each of these is also another text in another encoding.
    for data in ("Mâine mergem la școală și acasă.".encode("iso8859-16"), b"\xb0" * 60, b"\xbb" * 60):
        assert detect(data).confidence < 0.99


def test_the_detector_needs_no_harness_and_nothing_that_windows_lacks():
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['fcntl', 'resource', 'termios', 'pwd', 'grp', 'pandas']));"
        "from encbench.cli import main; sys.argv = ['encbench', 'detect']; main()"
    )
    data = RUSSIAN.encode() + b"\xff\n"
    shown = subprocess.run(
        [sys.executable, "-c", program], input=data, capture_output=True, check=True
    ).stdout
    assert shown.decode().strip() == f"-: utf-8 (99.9%), damaged at byte {len(data) - 2}"


@quickly
@given(INPUTS)
def test_the_answer_and_its_alternatives_decode_and_are_ranked(data):
    encoding, confidence, alternatives = found = detect(data)
    confidences = [confidence, *(one.confidence for one in alternatives)]
    assert confidences == sorted(confidences, reverse=True)
    assert min(confidences) >= 0 and sum(confidences) <= 1
    assert all(one.encoding in SUPPORTED and decodes(data, one.encoding) for one in alternatives)
    if encoding and not found.is_mixed:
        assert bool(found.damage) != decodes(data, encoding)
    places = [0, *(place for one in found.damage for place in one[:2]), len(data)]
    assert places == sorted(places)
    found.decode(data).encode(errors="surrogatepass")
    # Without a signature, only control bytes make data binary.
    assert encoding or min(data) < 32 or has_signature(data)


@quickly
@given(INPUTS, st.lists(st.sampled_from(SUPPORTED), min_size=1, max_size=3))
def test_only_allowed_encodings_are_given_and_one_is_if_it_decodes(data, allowed):
    found = detect(data, allowed=allowed)
    assert {found.encoding, *(one.encoding for one in found.alternatives)} <= {None, *allowed}
    if found.encoding:
        assert found.damage or decodes(data, found.encoding)
    elif not found.confidence:
        for codec in allowed:
            with pytest.raises(UnicodeError):
                codecs.getincrementaldecoder(codec)().decode(data, final=True)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Größe", "latin1"),
        ("日本語です", "Shift_JIS"),
        ("我们的学校", "GB2312"),
        ("plain", "koi8_r"),
        ("é", "UTF8"),
    ],
)
def test_allowed_takes_any_spelling_and_narrower_codecs(text, name):
    assert detect(text.encode(name), allowed=[name, "utf-16-be"]).encoding == codecs.lookup(name).name


@pytest.mark.parametrize("codec", ["iso2022_kr", "iso2022_jp", "iso2022_jp_2004"])
@pytest.mark.parametrize("data", [b"plain", b"one \x1b$B9b two", b"one \x0e~~ two", b"one \x1b$Z two"])
def test_ascii_that_the_only_allowed_codec_rejects_is_damaged(data, codec):
    found = detect(data, allowed=[codec])
    assert found.encoding == codec
    assert bool(found.damage) != decodes(data, codec)


@pytest.mark.parametrize("allowed", [[], ["klingon"], ["base64"], ["utf-8", "\0"]])
def test_a_wrong_allowed_list_is_refused(allowed):
    with pytest.raises(DetectorError):
        detect(b"a", allowed=allowed)


def test_text_is_refused():
    with pytest.raises(TypeError, match="bytes"):
        detect("text")


@settings(quickly, max_examples=20)
@given(st.lists(INPUTS, max_size=30), st.sampled_from([None, ["cp1251", "gbk"], ["utf-8"]]))
def test_a_batch_gives_what_single_calls_give(some, allowed):
    batch = [*some, *(text.encode(encoding)[:size] for text, encoding in WRITTEN for size in (9, 99))]
    assert detect_batch(iter(batch), allowed=allowed) == [detect(data, allowed=allowed) for data in batch]


def test_a_long_batch_keeps_its_order_and_reports_a_bad_item():
    batch = [(text * size).encode(encoding) for size in range(1, 60) for text, encoding in WRITTEN]
    batch[1000:1003] = b"", FILLER + b"caf\xe9", bytearray(b"caf\xe9")
    assert detect_batch(batch) == list(map(detect, batch))
    with pytest.raises(TypeError, match="bytes"):
        detect_batch([*batch, "text", *batch])


@given(INPUTS)
@settings(quickly, max_examples=50)
def test_files_and_buffers_give_what_bytes_give(data):
    file = io.BytesIO(b"skipped" + data)
    file.read(7)
    assert detect_file(file) == detect(bytearray(data)) == detect(memoryview(data)) == detect(data)


@pytest.mark.parametrize("encoding", ["cp1251", "cp932", "iso2022_jp", "utf-8", "gb18030"])
@pytest.mark.parametrize("before_edge", [0, 1, 30, 100_000])
def test_evidence_is_found_anywhere_in_a_large_file(tmp_path, encoding, before_edge):
    text = next(text for text, written in WRITTEN if written == encoding)
    data = FILLER[: 2**21 - before_edge] + text.encode(encoding) + b"\n" + FILLER[:200_000]
    (tmp_path / "large").write_bytes(data)
    assert detect_file(tmp_path / "large") == detect(data)
    assert text in read(data)


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "euc_jp", "utf-16", "utf-16-be"])
def test_large_text_without_a_break(encoding):
    text = "a" + "今日は天気がいいので公園を散歩します" * 70_000
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "start", ["é".encode() * 9, "日本語のファイル".encode("cp932"), codecs.BOM_UTF8, b"a\0b"]
)
def test_damage_is_found_at_the_end_of_a_large_input(start):
    data = start + FILLER + b"\x81 \xff."
    found = detect(data)
    assert all(decodes(data, one.encoding) for one in found.alternatives)
    assert decodes(data, found.encoding) or found.damage[0].start == len(data) - 4


@pytest.mark.parametrize("filler", [b"a", b"x", b"0123456789", b" ", b"0 ", b"plain words\n"])
@pytest.mark.parametrize("last", "éü’©")
def test_one_byte_after_any_filler(filler, last):
    assert read(filler * 100 + last.encode("cp1252"))[-1] == last


def test_a_large_input_is_not_copied():
    data = FILLER * 20 + "un café".encode("cp1252")
    detect(data[-99:])
    tracemalloc.start()
    found = detect(data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert data[-4:].decode(found.encoding) == "café"
    assert peak < len(data) / 5
