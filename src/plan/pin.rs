//! Context that is pinned to a plan.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PinKind {
    File,
    /// The names in a directory.
    Tree,
    Note,
    /// Text that was piped in.
    Text,
    Url,
}

/// The fields are in the order that decides between two states of one pin: the greater wins.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pin {
    pub kind: PinKind,
    /// A path from the top of the work tree, a URL, or a name for a text.
    pub name: String,
    /// One more than the highest that the writer had seen.
    pub counter: u64,
    /// A removed pin leaves a mark, so that merging an older copy does not bring it back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
    /// SHA-256 of the content. A file's content is never stored.
    pub hash: String,
    pub bytes: u64,
    /// The folder or glob that brought a file in. For a URL, the address with its login, which is never shared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl PinKind {
    pub fn label(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Pin {
    /// The name without a URL's user name and password. Only a pin that 0.1.0 made has those in its name.
    pub fn name_without_login(&self) -> String {
        if self.kind == PinKind::Url { Pin::name_for_url(&self.name) } else { self.name.clone() }
    }

    /// A URL as it was typed, or without its login if it has one.
    pub fn name_for_url(typed: &str) -> String {
        let Ok(mut url) = url::Url::parse(typed) else { return typed.into() };
        if url.username().is_empty() && url.password().is_none() {
            return typed.into();
        }
        // These fail only for a URL that cannot have a login.
        _ = url.set_password(None);
        _ = url.set_username("");
        url.into()
    }

    pub fn of(kind: PinKind, name: impl Into<String>, content: &[u8]) -> Pin {
        let text = (kind > PinKind::Tree).then(|| String::from_utf8_lossy(content).into());
        Pin {
            kind,
            name: name.into(),
            counter: 0,
            removed: false,
            hash: crate::text::digest(content),
            bytes: content.len() as u64,
            from: None,
            text,
        }
    }

    /// The newest state of each pin, whatever order they come in and however often.
    pub fn merge(pins: impl IntoIterator<Item = Pin>) -> Vec<Pin> {
        let mut sorted: Vec<Pin> = pins.into_iter().collect();
        sorted.sort();
        sorted
            .into_iter()
            .map(|pin| ((pin.kind, pin.name.clone()), pin))
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect()
    }
}

/// A rough count, at four bytes each.
pub fn tokens(bytes: u64) -> u64 {
    bytes.div_ceil(4)
}
