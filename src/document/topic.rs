//! Whether two texts are drafts of one plan.

use super::Document;
use rustc_hash::FxHashSet;
use unicode_segmentation::UnicodeSegmentation;

/// Plans for different tasks share their small words and headings, so those are left out.
fn telling_words<'a>(lines: impl Iterator<Item = &'a str>) -> FxHashSet<String> {
    lines
        .flat_map(str::unicode_words)
        .filter(|word| word.len() > 3 || !word.is_ascii())
        .map(str::to_lowercase)
        .collect()
}

/// The share of the two sets' words that are in both.
fn overlap(a: &FxHashSet<String>, b: &FxHashSet<String>) -> f32 {
    2.0 * a.intersection(b).count() as f32 / (a.len() + b.len()).max(1) as f32
}

/// Whether one sentence says the other again, and is not some other sentence in its place.
pub fn is_rewording(before: &str, after: &str) -> bool {
    let [before, after] =
        [before, after].map(|text| text.unicode_words().map(str::to_lowercase).collect::<FxHashSet<_>>());
    before.is_subset(&after) || overlap(&before, &after) >= 0.7
}

impl Document {
    /// The closer the titles, the less of the body must survive. A title such as "Plan" says nothing.
    pub fn is_about_the_same_as(&self, other: &Document) -> bool {
        let [mine, theirs] = [self, other].map(|document| {
            let is_body = |&line: &usize| document.heading_over(line).is_none_or(|n| document.headings[n].line != line);
            let mut title = telling_words([document.title().as_str()].into_iter());
            title.retain(|word| !["plan", "implementation"].contains(&word.as_str()));
            (title, telling_words((0..document.line_count()).filter(is_body).map(|line| document.line(line))))
        });
        let (titles, bodies) = (overlap(&mine.0, &theirs.0), overlap(&mine.1, &theirs.1));
        let is_contained =
            mine.1.len().min(theirs.1.len()) >= 2 && (mine.1.is_subset(&theirs.1) || theirs.1.is_subset(&mine.1));
        titles == 1.0 || bodies + 0.3 * titles >= 0.6 || (is_contained && titles > 0.0)
    }
}
