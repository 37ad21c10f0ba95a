"""AddSent's steps for English: change the question, fake an answer, and write the two as a statement."""
