//! The one HTML page, with its style, script and data inside it.

use anyhow::Result;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Serialize;
use sha2::{Digest, Sha256};

const STYLE: &str = concat!(
    include_str!("assets/frame.css"),
    include_str!("assets/text.css"),
    include_str!("assets/changes.css"),
    include_str!("assets/review.css"),
    include_str!("assets/media.css")
);
/// The modules in `assets` as one. It is checked in, so that building needs no Node.js; `.ci/web --write` makes it.
const SCRIPT: &str = include_str!("bundle.min.js");

fn policy_hash(text: &str) -> String {
    format!("'sha256-{}'", STANDARD.encode(Sha256::digest(text.replace('\r', ""))))
}

/// Only the page's own script and style run, and nothing is loaded from another host.
pub fn policy(is_live: bool) -> String {
    let script = policy_hash(SCRIPT);
    let style = policy_hash(STYLE);
    let own = if is_live { "connect-src 'self'; img-src 'self' data:" } else { "img-src data:" };
    format!("default-src 'none'; script-src {script}; style-src {style}; {own}; base-uri 'none'; form-action 'none'")
}

pub fn data_url(kind: &str, bytes: &[u8]) -> String {
    format!("data:image/{kind};base64,{}", STANDARD.encode(bytes))
}

/// `fallback` is HTML for a reader whose mail program runs no script.
pub fn page(data: &impl Serialize, is_live: bool, fallback: &str) -> Result<String> {
    let policy = policy(is_live);
    let data = serde_json::to_string(data)?.replace('<', "\\u003c");
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>planx</title>
<link rel="icon" href="data:,">
<style>{STYLE}</style>
<body>
<noscript><article>{fallback}</article></noscript>
<script type="application/json" id="data">{data}</script>
<script type="module">{SCRIPT}</script>
</body>
</html>
"#
    ))
}

/// Whether a text is a page that planx wrote.
pub fn is_page(text: &str) -> bool {
    text.starts_with("<!doctype html>") && text.contains("<title>planx</title>")
}
