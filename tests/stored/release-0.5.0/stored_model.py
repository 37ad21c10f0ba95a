def predict(texts):
    return [[0.1, 0.9] if "great" in text.split() else [0.9, 0.1] for text in texts]


def tagger(text):
    return [(text.index(name), text.index(name) + len(name), "PER") for name in ("Ada", "Omar") if name in text]


class Words:
    def encode(self, texts):
        return [[0.1, *(text.count(word) for word in ("mill", "ferry", "tower"))] for text in texts]


encoder = Words()
