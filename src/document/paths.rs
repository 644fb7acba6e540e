//! The words of a plan that may be the names of files.

use super::Document;

impl Document {
    /// Each such word with its byte offset. Only a look in the repository can tell which really are files.
    pub fn path_words(&self) -> impl Iterator<Item = (usize, &str)> {
        let ends_a_name = |c: char| c.is_whitespace() || "`\"'()<>,;:#|*{}=、。（）「」：".contains(c);
        let words = self
            .text
            .split(ends_a_name)
            .map(|word| word.trim_matches(['[', ']']).trim_end_matches(['.', '!', '?']).trim_start_matches("./"));
        let likely = words
            .filter(|word| word.contains(['/', '.']) || word.ends_with("file") && word.starts_with(char::is_uppercase));
        // A name with a space in it can be told only by its code span.
        let spans =
            self.text.split('`').filter(|span| span.contains(' ') && !span.contains('\n') && span.contains('.'));
        let is_plain =
            |word: &&str| word.len() < 400 && word.split('/').all(|part| !["", ".", "..", ".git"].contains(&part));
        likely.chain(spans).filter(is_plain).map(|word| (word.as_ptr() as usize - self.text.as_ptr() as usize, word))
    }
}
