//! `context`.

use crate::plan::{PinKind, tokens};
use crate::review::{Change, Pinned};
use serde::Serialize;

#[derive(Serialize)]
pub struct PinView<'a> {
    pub kind: PinKind,
    pub name: &'a str,
    pub hash: &'a str,
    pub bytes: u64,
    /// An estimate from the size.
    pub tokens: u64,
    /// It is pushed with the plan.
    pub shared: bool,
    /// What has happened to it since it was pinned.
    pub change: Option<Change>,
    pub text: Option<&'a str>,
}

pub fn pins(pins: &[Pinned]) -> Vec<PinView<'_>> {
    pins.iter().map(PinView::new).collect()
}

impl<'a> PinView<'a> {
    fn new(pinned: &'a Pinned) -> Self {
        let pin = &pinned.pin;
        PinView {
            kind: pin.kind,
            name: &pin.name,
            hash: &pin.hash,
            bytes: pin.bytes,
            tokens: tokens(pin.bytes),
            shared: pinned.is_shared,
            change: pinned.change,
            text: pinned.content.as_deref(),
        }
    }
}
