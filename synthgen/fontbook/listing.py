"""What `synthgen fonts` says about a catalogue."""

from dataclasses import dataclass

from synthgen.errors import SynthgenError
from synthgen.files import legible
from synthgen.fontbook.catalogue import Catalogue, Face
from synthgen.fontbook.scripts import EUROPEAN, script_of_language
from synthgen.languages import SCRIPTS

_SPECIMENS = {
    "zh": "欢迎光临 北京东路门市部",
    "zh-Hant": "歡迎光臨 臺北車站門市",
    "ja": "東京駅 北口へようこそ",
    "ko": "서울역에 오신 것을 환영합니다",
    "ar": "مرحبا بكم في المحطة",
    "fa": "به ایستگاه خوش آمدید",
    "he": "ברוכים הבאים לתחנה",
    "hi": "स्टेशन पर आपका स्वागत है",
    "bn": "স্টেশনে আপনাকে স্বাগতম",
    "th": "ยินดีต้อนรับสู่สถานี",
    "ru": "Добро пожаловать",
    "vi": "Chào mừng đến Việt Nam",
    "en": "Grand Quay Bakery 2468",
}


@dataclass(frozen=True)
class FontListing:
    catalogue: Catalogue
    languages: dict[Face, list[str]]
    lang: str | None

    @classmethod
    def of(cls, catalogue: Catalogue, lang: str | None) -> "FontListing":
        if lang and lang not in SCRIPTS:
            raise SynthgenError(f"--lang {lang}: should be one of {', '.join(SCRIPTS)}")
        every = {face: catalogue.languages(face) for face in catalogue.faces}
        return cls(
            catalogue, {f: able for f, able in every.items() if not lang or lang in able}, lang
        )

    def specimen(self, face: Face) -> tuple[str, str]:
        """Some text that shows `face` off, and its language."""
        native = [
            lang
            for lang in self.languages[face]
            if EUROPEAN != script_of_language(lang) in face.scripts
        ]
        lang = self.lang or next(iter(native), "en")
        words = _SPECIMENS.get(lang, _SPECIMENS["en"])
        own = "".join(sorted(filter(str.isalnum, self.catalogue.characters(face)))[:16])
        return next(
            t for t in (words, words.upper(), own, "") if self.catalogue.can_draw(face, t)
        ), lang

    def __str__(self) -> str:
        width = max((len(face.name) for face in self.languages), default=0)
        lines = [
            f"{face.name:{width}} {face.style:11} "
            f"{len(self.catalogue.characters(face)):>6,} characters  "
            + "; ".join(filter(None, (" ".join(languages), *face.notes)))
            for face, languages in self.languages.items()
        ]
        lines += [
            f"left out: {legible(path)}: {reason}" for path, reason in self.catalogue.left_out
        ]
        families = len({face.family for face in self.languages})
        return "\n".join((*lines, f"faces: {len(self.languages):,}, families: {families:,}"))
