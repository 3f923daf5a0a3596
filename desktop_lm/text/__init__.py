"""Files to text and tables; words, sentences and tokens, with offsets into the text."""
