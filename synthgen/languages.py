"""The languages that have bundled text and fonts."""

# Language tag to ISO 15924 script.
SCRIPTS = {
    "en": "Latn",
    "zh": "Hans",
    "zh-Hant": "Hant",
    "ja": "Jpan",
    "ko": "Kore",
    "ar": "Arab",
    "fa": "Arab",
    "he": "Hebr",
    "hi": "Deva",
    "bn": "Beng",
    "th": "Thai",
    "ru": "Cyrl",
    "vi": "Latn",
    "fr": "Latn",
    "de": "Latn",
    "it": "Latn",
    "es": "Latn",
}
