def predict(texts):
    return [[0.1, 0.9] if "great" in text.split() else [0.9, 0.1] for text in texts]
