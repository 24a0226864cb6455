//! Tables of names are written as one string with spaces between the names, which keeps them short.

/// Whether such a string has this word.
pub(crate) fn is_among(word: &str, words: &str) -> bool {
    // Most words are in no list, which a search of the whole string tells far sooner.
    words.contains(word) && words.split_ascii_whitespace().any(|listed| listed == word)
}
