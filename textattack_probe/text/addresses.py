"""URLs, e-mail addresses, `@names` and `#tags`."""

_DOMAIN = r"[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.(?:com|org|net|edu|gov|io|de|uk)\b\S*"
ADDRESS_PATTERN = rf"(?:https?://|www\.)\S+|[\w.+-]{{0,64}}@[\w.-]+|#\w+|{_DOMAIN}"
