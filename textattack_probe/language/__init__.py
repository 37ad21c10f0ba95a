"""What we know about a language's words: lists, keyboards, tags, inflections and antonyms."""
