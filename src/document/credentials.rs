//! Finding what looks like a credential. The formats are those that providers document for their tokens.

use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// What a match must pass besides its pattern.
#[derive(Clone, Copy, PartialEq)]
enum Check {
    /// Its prefix says what it is, unless it is a made-up example.
    Prefix,
    /// Only the words around it suggest a credential, so it must look random too.
    Random,
    /// People choose these, so it need only be more than a word.
    Password,
    /// The lines between a key's header and footer.
    KeyBody,
}

/// The credential is the first group if there is one, else the whole match. Where two overlap, the earlier row wins.
const FORMATS: [(&str, Check, &str); 26] = [
    (
        "a private key",
        Check::KeyBody,
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\\[rn]|[^\\]){0,160}?((?:[A-Za-z0-9+/]{60,}=*(?:[ \t\r\n>]|\\[rn])*)+(?:[A-Za-z0-9+/=]+(?:[ \t\r\n>]|\\[rn])*-----END)?)",
    ),
    ("an AWS access key", Check::Prefix, r"((?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16})(?:(?-u:\b)|_)"),
    ("a GitHub token", Check::Prefix, r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_[A-Za-z0-9_]{60,}"),
    ("a GitLab token", Check::Prefix, r"gl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-[A-Za-z0-9_.-]{19,}[A-Za-z0-9_-]"),
    ("an Anthropic key", Check::Prefix, r"sk-ant-[a-z]+[0-9]{2}-[A-Za-z0-9_-]{32,}"),
    ("an API key", Check::Random, r"sk-[A-Za-z0-9_-]{32,}"),
    ("a Google key", Check::Prefix, r"AIza[A-Za-z0-9_-]{35}|GOCSPX-[A-Za-z0-9_-]{28}|ya29\.[A-Za-z0-9_-]{50,}"),
    ("a Slack token", Check::Prefix, r"(?:xox[abeprs]|xapp)-[0-9]+-[A-Za-z0-9-]{20,}"),
    ("a Slack webhook", Check::Prefix, r"hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/([A-Za-z0-9]{24})"),
    ("a Discord webhook", Check::Prefix, r"discord(?:app)?\.com/api/webhooks/[0-9]+/([A-Za-z0-9_-]{60,})"),
    ("a Stripe key", Check::Prefix, r"[sr]k_(?:live|test)_[A-Za-z0-9]{24,}|whsec_[A-Za-z0-9]{32,}"),
    ("an npm token", Check::Prefix, r"npm_[A-Za-z0-9]{36,}"),
    ("a PyPI token", Check::Prefix, r"pypi-Ag[A-Za-z0-9_-]{50,}"),
    ("a Hugging Face token", Check::Prefix, r"hf_[A-Za-z0-9]{34,}"),
    ("a Docker Hub token", Check::Prefix, r"dckr_[po]at_[A-Za-z0-9_-]{27,}"),
    ("a SendGrid key", Check::Prefix, r"SG\.[A-Za-z0-9_-]{22}\.[A-Za-z0-9_-]{43}"),
    ("a DigitalOcean token", Check::Prefix, r"do[por]_v1_[a-f0-9]{64}"),
    ("a Shopify token", Check::Prefix, r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}"),
    ("a Vault token", Check::Prefix, r"hv[sbr]\.[A-Za-z0-9_-]{24,}"),
    ("an age key", Check::Prefix, r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    ("a signed web token", Check::Prefix, r"eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{32,}"),
    (
        "a password in a URL",
        Check::Password,
        r"://[A-Za-z0-9._%+~-]*:([A-Za-z0-9!#%&*+,.;=^_~-][A-Za-z0-9!#$%&*+,.;=^_~-]{5,})@[A-Za-z0-9]",
    ),
    ("a token", Check::Random, r"(?i-u:bearer|authorization: *(?:basic|token)) +([A-Za-z0-9_.+/=-]{20,})"),
    (
        "a key or token",
        Check::Random,
        r#"(?i-u:(?:api|access|account|secret|private|signing|encryption)[_ -]?key|secret|token)["'`*]*[ \t]*[:=]+[ \t"'`*]*([A-Za-z0-9_+/-]{20,}=*)"#,
    ),
    (
        "a password",
        Check::Password,
        r#"(?i-u:passw(?:or)?d|passphrase)["'`*]*[ \t]*[:=]+[ \t"'`*]*([A-Za-z0-9][A-Za-z0-9!#%&*+/=?@^_~$-]{7,})(?:[ \t\r\n"'`,;]|\.?$|\.[ \r\n])"#,
    ),
    // With a dot it could be code, such as `config.db2`, so it must look random.
    (
        "a password",
        Check::Random,
        r#"(?i-u:passw(?:or)?d|passphrase)["'`*]*[ \t]*[:=]+[ \t"'`*]*([A-Za-z0-9][A-Za-z0-9!#%&*+./=?@^_~$-]{6,}[A-Za-z0-9!#%&+/=?@^_~$-])"#,
    ),
];

/// They are compiled at the first search, which only a push, an export or a cleaning makes.
static PATTERNS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| FORMATS.iter().map(|(.., pattern)| Regex::new(pattern).expect("the pattern is valid")).collect());

/// What people write where a real credential would go.
const MADE_UP: [&str; 12] = [
    "example",
    "xxxxx",
    "*****",
    "000000",
    "123456",
    "abcdef",
    "your_",
    "your-",
    "placeholder",
    "changeme",
    "redacted",
    "dummy",
];
/// And where a real password would go.
const MADE_UP_PASSWORDS: [&str; 5] = ["pass", "p@ss", "secret", "test", "wrong"];
/// A shorter run of a key's body could be any word.
const MIN_PIECE_BYTES: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Credential {
    /// With its article, as in "a GitHub token".
    pub kind: &'static str,
    pub span: Range<usize>,
    /// The secret text. A private key has a piece for each line, because it may be indented or escaped elsewhere.
    /// One with Markdown escapes has a piece for each spelling: as typed, as read, and as JSON holds it.
    pub pieces: Vec<String>,
}

/// Random text changes between digits, capitals and small letters far more often than a name does.
fn looks_random(text: &str) -> bool {
    let is_change = |pair: &&[u8]| {
        let [before, after] = [pair[0], pair[1]];
        let is_word = before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric();
        is_word
            && (before.is_ascii_digit() != after.is_ascii_digit()
                || (before.is_ascii_lowercase() && after.is_ascii_uppercase()))
    };
    let changes = text.as_bytes().windows(2).filter(is_change).count();
    text.contains(|c: char| c.is_ascii_digit()) && changes * 4 >= text.len()
}

fn passes(check: Check, found: &str) -> bool {
    let lower = found.to_ascii_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    match check {
        Check::KeyBody => !lower.contains("xxxxxxxx"),
        _ if has_any(&MADE_UP) => false,
        Check::Prefix => true,
        Check::Random => looks_random(found),
        Check::Password => {
            let has_digit = found.contains(|c: char| c.is_ascii_digit());
            let has_letter = found.contains(|c: char| c.is_ascii_alphabetic());
            has_digit && has_letter && !has_any(&MADE_UP_PASSWORDS)
        }
    }
}

/// Whether a token at `start` is only the end of a longer word, as `sk-` is in `task-`.
fn is_inside_word(text: &str, start: usize) -> bool {
    let before = &text[..start];
    let follows_escape = matches!(before.as_bytes(), [.., b'\\', b'n' | b't'] | [.., b'%', b'0'..=b'9', _]);
    before.ends_with(|c: char| c.is_ascii_alphanumeric()) && !follows_escape
}

fn lines_of_key(body: &str) -> Vec<String> {
    let unescaped = body.replace("\\n", " ").replace("\\r", " ");
    let runs = unescaped.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
    runs.filter(|run| run.len() >= MIN_PIECE_BYTES).map(String::from).collect()
}

/// A text without the backslashes that Markdown editors put before punctuation, as in `ghp\_`.
struct Unescaped {
    text: String,
    /// For each backslash that was dropped, where the character that it escaped now is.
    dropped: Vec<usize>,
}

impl Unescaped {
    fn of(typed: &str) -> Unescaped {
        let mut text = String::with_capacity(typed.len());
        let mut dropped = Vec::new();
        for (index, part) in typed.split('\\').enumerate() {
            if index > 0 && part.starts_with(['_', '-', '*', '.', '#', '!', '+', '~', '&', '$', '=']) {
                dropped.push(text.len());
            } else if index > 0 {
                text.push('\\');
            }
            text.push_str(part);
        }
        Unescaped { text, dropped }
    }

    /// Where a span of this text is in the text as it was typed.
    fn typed_span(&self, span: Range<usize>) -> Range<usize> {
        let typed_offset = |offset: usize| offset + self.dropped.partition_point(|&at| at < offset);
        typed_offset(span.start)..typed_offset(span.end)
    }
}

fn spellings(typed: &str, read: &str) -> Vec<String> {
    if typed == read { vec![read.into()] } else { vec![typed.into(), read.into(), typed.replace('\\', r"\\")] }
}

/// In the order of the text.
pub fn find(typed: &str) -> Vec<Credential> {
    let unescaped = Unescaped::of(typed);
    let text = unescaped.text.as_str();
    let mut by_start = std::collections::BTreeMap::<usize, Credential>::new();
    for (&(kind, check, _), pattern) in FORMATS.iter().zip(&*PATTERNS) {
        for groups in pattern.captures_iter(text) {
            let found = groups.get(1).unwrap_or(groups.get_match());
            let span = unescaped.typed_span(found.range());
            let overlaps = by_start.range(..span.end).next_back().is_some_and(|(_, c)| c.span.end > span.start);
            let is_part_of_word = found.start() == groups.get_match().start() && is_inside_word(text, found.start());
            if overlaps || is_part_of_word || !passes(check, found.as_str()) {
                continue;
            }
            let secret = &typed[span.clone()];
            let pieces = if check == Check::KeyBody { lines_of_key(secret) } else { spellings(secret, found.as_str()) };
            by_start.insert(span.start, Credential { kind, span, pieces });
        }
    }
    by_start.into_values().collect()
}
