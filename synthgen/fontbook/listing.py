"""What `synthgen fonts` says about a catalogue."""

from dataclasses import dataclass

from synthgen.errors import SynthgenError
from synthgen.files import legible
from synthgen.fontbook.catalogue import Catalogue, Face
from synthgen.fontbook.scripts import (
    EUROPEAN,
    can_write,
    language_named,
    letters_of,
    script_of,
    script_of_language,
)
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
        tag = language_named(lang) if lang else None
        if tag == "":
            raise SynthgenError(
                f"--lang {lang:.40}: should be a language such as ta, or a script such as Tamil"
            )
        faces = [f for f in catalogue.faces if not tag or can_write(tag, catalogue.characters(f))]
        return cls(catalogue, {face: catalogue.languages(face) for face in faces}, tag)

    def specimen(self, face: Face) -> tuple[str, str]:
        """Some text that shows `face` off, and its language."""
        native = [
            lang
            for lang in self.languages[face]
            if EUROPEAN != script_of_language(lang) in face.scripts
        ]
        lang = self.lang or next(iter(native), "en")
        drawn = sorted(filter(str.isalnum, self.catalogue.characters(face)))
        script = script_of_language(lang)
        letters = [char for char in drawn if char in letters_of(lang) or script_of(char) == script]
        words = _SPECIMENS.get(
            lang, _SPECIMENS["en"] if lang in SCRIPTS else " ".join(letters[:16])
        )
        texts = (words, words.upper(), "".join(drawn[:16]), "".join(drawn[-16:]), "")
        return next(text for text in texts if self.catalogue.can_draw(face, text)), lang

    def _other_scripts(self, face: Face) -> list[str]:
        """Those that it was made for and that no bundled language stands for."""
        return [script for script in face.scripts if script not in SCRIPTS.values()]

    def __str__(self) -> str:
        width = max((len(face.name) for face in self.languages), default=0)
        lines = [
            f"{face.name:{width}} {face.style:11} "
            f"{len(self.catalogue.characters(face)):>6,} characters  "
            + "; ".join(
                filter(None, (" ".join(languages + self._other_scripts(face)), *face.notes))
            )
            for face, languages in self.languages.items()
        ]
        lines += [
            f"left out: {legible(path)}: {reason}" for path, reason in self.catalogue.left_out
        ]
        lines += [f"left out: {strays}"] if (strays := self.catalogue.about_strays()) else []
        families = len({face.family for face in self.languages})
        return "\n".join((*lines, f"faces: {len(self.languages):,}, families: {families:,}"))
