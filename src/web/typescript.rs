//! Generates the page's types from the Rust ones.

use super::{export, messages, nodes, view};
use crate::exchange::import;
use crate::review::session;
use crate::{plan, review};
use ts_rs::{Config, TS};

const HEADER: &str = "// Generated from the Rust types. To update it: UPDATE_TYPES=1 cargo test --lib typescript\n";

fn declare<T: TS>() -> String {
    format!("\n{}{}\n", T::docs().unwrap_or_default(), T::decl(&Config::default()))
}

fn declarations() -> String {
    let all = [
        declare::<plan::ObjectId>(),
        declare::<plan::LineRange>(),
        declare::<review::ThreadState>(),
        declare::<review::ItemKind>(),
        declare::<review::SummaryItem>(),
        declare::<review::Summary>(),
        declare::<session::Seen>(),
        declare::<session::Extent>(),
        declare::<session::Anchor>(),
        declare::<session::Command>(),
        declare::<import::EntryKind>(),
        declare::<import::FeedbackEntry>(),
        declare::<import::Feedback>(),
        declare::<nodes::Attributes>(),
        declare::<nodes::Node>(),
        declare::<view::Span>(),
        declare::<view::ReplyView>(),
        declare::<view::ThreadView>(),
        declare::<view::VersionName>(),
        declare::<view::VersionEntry>(),
        declare::<view::PlanView>(),
        declare::<view::LabelView>(),
        declare::<view::OutlineEntry>(),
        declare::<view::View>(),
        declare::<export::Exported>(),
        declare::<export::LinkPage>(),
        declare::<messages::ViewQuery>(),
        declare::<messages::Pulse>(),
        declare::<messages::Live>(),
        declare::<messages::PageState>(),
        declare::<messages::Opened>(),
        declare::<messages::SummaryAnswer>(),
        declare::<messages::CommandRequest>(),
        declare::<messages::TextDigests>(),
        declare::<messages::Handoff>(),
        declare::<messages::CommandAnswer>(),
    ];
    let text = HEADER.to_owned() + &all.concat();
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

#[test]
fn the_pages_types_are_the_rust_types() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/web/assets/types.d.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(path, declarations()).unwrap();
    }
    let checked_in = std::fs::read_to_string(path).unwrap().replace('\r', "");
    assert!(checked_in == declarations(), "types.d.ts is out of date: UPDATE_TYPES=1 cargo test --lib typescript");
}
