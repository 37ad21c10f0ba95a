"""The alphabets that generators of fancy text put together from many scripts. Unicode lists few of their letters as
confusable.
"""

DECORATIVE = {
    "curly": "αႦƈԃҽϝɠԋιʝƙʅɱɳσρϙɾʂƚυʋɯxყȥ",
    "round": "ᗩᗷᑕᗪᗴᖴᘜᕼIᒍKᒪᗰᑎOᑭᑫᖇᔕTᑌᐯᗯXYᘔ",
    "greek": "αвcdєƒgнιjкℓмησρqяѕтυνωχуz",
}
