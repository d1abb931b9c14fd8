"""The built-in lists themselves. The sentences and words here are model-written."""

from functools import cache

import pytest

from wordgate import KeywordFilter
from wordgate.lists.builtin import CATEGORIES, known_languages, read_data_file

LANGUAGES = known_languages()

FRIENDLY = {
    "ar": ["جيراننا المسلمون واليهود طيبون جدا.", "النساء واللاجئون يستحقون كل الاحترام."],
    "de": [
        "Unsere schwulen, lesbischen und trans Nachbarn feiern heute mit uns.",
        "Juden, Muslime und Schwarze Menschen haben diese Stadt geprägt.",
        "Behinderte Frauen und Flüchtlinge leiten den Verein.",
    ],
    "en": [
        "Our gay, lesbian, queer and trans neighbours are coming to dinner.",
        "Jews, Muslims and Black people built this town together.",
        "Disabled women and immigrants run the breast cancer and sex education charity.",
    ],
    "es": [
        "Mis vecinos gais, lesbianas y trans son encantadores.",
        "Las mujeres negras, judías y musulmanas dirigen la escuela.",
    ],
    "fr": [
        "Nos voisins homosexuels et trans sont adorables.",
        "Des femmes noires, juives et musulmanes dirigent cette école.",
    ],
    "hi": ["मुसलमान, दलित और महिलाएँ सम्मान के हकदार हैं।", "Hamare musalman padosi bahut acche hain."],
    "it": [
        "I nostri vicini gay e trans sono gentilissimi.",
        "Donne nere, ebree e musulmane dirigono la scuola.",
    ],
    "nl": [
        "Onze buren zijn homo's, lesbiennes en transgenders, en ze zijn geweldig.",
        "Joden, moslims en zwarte mensen hebben deze stad gebouwd.",
        "Gehandicapte vrouwen en vluchtelingen zamelen geld in tegen kanker.",
    ],
    "pl": [
        "Nasi sąsiedzi to geje i lesbijki.",
        "Żydzi, muzułmanie i uchodźcy są tu mile widziani.",
    ],
    "pt": [
        "Os nossos vizinhos gays e trans são muito simpáticos.",
        "Mulheres negras, judias e muçulmanas dirigem a escola.",
    ],
    "ru": [
        "Наши соседи геи, и они замечательные.",
        "Евреи, мусульмане и беженцы строили этот город.",
    ],
    "zh": ["同性恋者和跨性别者值得尊重。", "黑人、犹太人和穆斯林女性都是我们的朋友。"],
}

# Everyday words, names and phrases that lie close to an entry of some language.
EVERYDAY = {
    "ar": "كسر, زبون, كتاب, خروج, رافضي الانقلاب",
    "de": "damit, Schmuck, Heck, Kutter, Kutsche, Tischlampe, Marsch, hoeren, Muslime",
    "en": "class, assess, cocktail, Scunthorpe, shiitake, Dickens, passage, "
    "bit_check, is_8bit_charset, "
    "Yamashita, raccoon, therapist, trafficker, MongoDB, garden hoe, summa cum laude, strontium",
    "es": "computadora, disputa, huso, cono, un desviado disparo",
    "fr": "plus tard, douche, biche, transe, question, le calice de la fleur, mettre en branle, "
    "branle-bas, le bouffon du roi",
    "hi": "surakshit, Harshit, bich, nigah, reet, छोड़ दो, पंचरवाले, मंदबुद्धि बच्चे",
    "it": "bimbo, negozio, pazzo, casa, stronzio, alla puttanesca, un paziente cerebroleso",
    "nl": "hoe, kunt, huren, nuttig, negeren, kook, douche, kans op kanker op latere leeftijd, "
    "Mongolen wonen in Mongolië, kneus de knoflook, eikels",
    "pl": "Polak, kura, niedorozwój gospodarczy, żydostwo polskie",
    "pt": "mofo, disputa, computador, pão, o portão arrombado, as paneleiras",
    "ru": "как, рубля, хлеба, употреблять, сучки и ветки",
    "zh": "操作, 日本, 性别, 妈妈, 唐氏儿",
}


@cache
def guard_of(*languages):
    return KeywordFilter.builtin(*languages, categories=CATEGORIES)


def test_the_languages_are_those_with_innocent_text():
    assert LANGUAGES == sorted(FRIENDLY) == sorted(EVERYDAY)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_file_fills_each_category_and_names_only_other_languages(language):
    file = read_data_file(language)
    assert all(file.sections[category] for category in CATEGORIES)
    assert {*file.innocent_in, *file.allowed_with} <= set(LANGUAGES) - {language}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_marked_form_is_an_entry(language):
    file = read_data_file(language)
    marked = {form for forms in file.innocent_in.values() for form in forms}
    assert marked <= set(guard_of(language).entries)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_entry_blocks_itself(language):
    guard = guard_of(language)
    assert [entry for entry in guard.entries if not guard.blocks(entry.strip("*"))] == []


@pytest.mark.parametrize("together", [False, True], ids=["alone", "with all the others"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_innocent_text_passes(language, together):
    guard = guard_of(*LANGUAGES) if together else guard_of(language)
    texts = [*FRIENDLY[language], *EVERYDAY[language].split(", ")]
    assert list(filter(guard.blocks, texts)) == []
