//! The words of a plan that may be the names of files.

use super::Document;

impl Document {
    /// Each such word with its byte offset. Only a look in the repository can tell which really are files. Agents
    /// often write whole paths, so `top`, which ends in `/`, is left off.
    pub fn path_words<'a>(&'a self, top: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        let ends_a_name = |c: char| c.is_whitespace() || "`\"'()<>,;:#|*{}=、。（）「」：".contains(c);
        // Most words are plain lower-case prose, which the bytes show at a fraction of the cost.
        let is_prose = |word: &str| {
            word.as_bytes()
                .split_last()
                .is_some_and(|(last, rest)| rest.iter().all(u8::is_ascii_lowercase) && last.is_ascii())
        };
        let words = self
            .text
            .split(top)
            .flat_map(str::split_ascii_whitespace)
            .filter(move |word| !is_prose(word))
            .flat_map(move |part| part.split(ends_a_name))
            .map(|word| word.trim_matches(['[', ']']).trim_end_matches(['.', '!', '?']).trim_start_matches("./"));
        let likely = words
            .filter(|word| word.contains(['/', '.']) || word.ends_with("file") && word.starts_with(char::is_uppercase));
        // A name with a space, a bracket or no extension can be told only by its code span.
        let spans = self.text.split('`').filter(|span| !span.contains('\n'));
        let spans = spans.map(move |span| span.strip_prefix(top).unwrap_or(span).trim_start_matches("./"));
        let is_plain =
            |word: &&str| word.len() < 400 && word.split('/').all(|part| !["", ".", "..", ".git"].contains(&part));
        likely.chain(spans).filter(is_plain).map(|word| (word.as_ptr() as usize - self.text.as_ptr() as usize, word))
    }
}
