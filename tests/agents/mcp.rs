//! `planx mcp`, as `add-skills --mcp` registers it.

use crate::PLAN;
use crate::fixture::Fixture;
use crate::model::Reply;
use planx::agent::Vendor::{self, *};
use serde_json::json;

for_each_cli!(a_capture_works);

fn a_capture_works(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &["--mcp"]);
    let line = match vendor {
        Claude => "claude --permission-mode default --model m1 -p plan",
        Codex => "codex exec --model m1 plan",
        Gemini => "gemini --model m1 -p plan",
    };
    let told = f.headless("", line, [Reply::Mcp("capture", json!({"text": PLAN, "name": "p"}))]);
    told.holds("Captured p v1");
    assert_eq!(f.planx(&["show", "p", "v1", "--plain"]).ok(), PLAN);
    assert_eq!(
        ["Source", "Session", "Launch"].map(|key| f.trailer("p", key)),
        [vendor.name(), &told.session.unwrap_or_default(), r#"["--model","m1"]"#]
    );
}

#[test]
fn each_session_in_codexs_daemon_captures_from_its_own_directory() {
    let f = Fixture::set_up(&[Codex], &["--mcp"]);
    for dir in ["api", "web"] {
        let turn = f.turn([Reply::Mcp("capture", json!({"text": PLAN, "name": dir}))]);
        let told = f.open_in(&f.cd(dir), &["codex".into(), "plan".into()]).finishes(&turn);
        assert_eq!(["Dir", "Session"].map(|key| f.trailer(dir, key)), [dir, &told.session.unwrap()]);
    }
}
