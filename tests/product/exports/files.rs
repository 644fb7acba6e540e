//! Markdown, the page, the feedback that comes back from it, and what no export may carry.

use super::*;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Value, json};

#[test]
fn markdown_is_the_plan_with_its_review_if_asked() {
    let s = reviewed();
    s.planx(&["export", "p", "--out", "plan.md"]).ok();
    assert_eq!(std::fs::read_to_string(s.dir.join("plan.md")).unwrap(), PLAN);
    let text = s.planx(&["export", "p", "--review"]).ok();
    assert!(text.starts_with(PLAN) && text.contains("Which window?") && text.contains("A sliding one"), "{text}");
}

fn data_in(page: &str) -> Value {
    let data = page.split_once("id=\"data\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(data).unwrap()
}

#[test]
fn a_page_with_history_holds_the_versions_up_to_the_one_named() {
    let s = reviewed();
    s.capture(&PLAN.replace("memory", "</script> Redis"), &["--plan-id", "p"]);
    let views = &data_in(&s.planx(&["export", "p", "--format", "html", "--history"]).ok())["views"];
    assert!(views[0]["text"].as_str().unwrap().contains("</script> Redis") && views[1]["text"] == PLAN);
    assert_eq!(views[0]["threads"][0]["replies"][0]["text"], "A sliding one");
    assert!(!s.planx(&["export", "p", "v1", "--format", "html", "--history"]).ok().contains("Redis"));
}

#[test]
fn a_page_can_be_read_without_scripts_even_if_the_text_crashes_the_renderer() {
    let s = reviewed();
    assert!(export(&s, "html").contains("<noscript><article><h1>Limit uploads</h1>"));
    s.capture("One <b>\n---\n---\nTwo\n---\n", &["--plan-id", "p"]);
    assert!(export(&s, "html").contains("<noscript><article><pre>One &lt;b>"));
}

#[test]
fn feedback_is_merged_once_and_its_approval_is_not_the_users() {
    let s = reviewed();
    let view = &data_in(&export(&s, "html"))["views"][0];
    let entry = |id: &str, kind: &str| json!({"id": id, "kind": kind, "text": "Cap?", "span": [2, 7], "commit": view["commit"], "digest": view["digest"], "time": "2026-01-01T00:00:00.5Z"});
    let entries = [entry("a1b2c3", "comment"), entry("d4e5f6", "approve")];
    let file =
        json!({"planx_feedback": 1, "plan_id": "p", "author": "dev <dev@example.com>", "entries": entries}).to_string();
    let before = refs(&s);
    s.write("cut.json", &file[..file.len() - 20]);
    s.planx(&["import", "cut.json"]).fails(2);
    assert_eq!(refs(&s), before);
    s.write("feedback.json", file);
    s.planx(&["import", "feedback.json"]).ok();
    let once = refs(&s);
    s.planx(&["import", "feedback.json"]).ok();
    assert_eq!(refs(&s), once);
    let threads = s.json(&["comments", "p"]);
    assert_eq!(threads.as_array().unwrap().iter().filter(|thread| thread["quote"] == "Limit").count(), 1);
    assert_eq!(s.json(&["status", "p"])["approved_version"], Value::Null);
}

#[test]
fn a_later_feedback_file_rewords_and_removes_only_what_a_reader_sent() {
    let s = reviewed();
    let view = &data_in(&export(&s, "html"))["views"][0];
    let entry = |id: &str, kind: &str, text: &str| json!({"id": id, "kind": kind, "text": text, "commit": view["commit"], "digest": view["digest"], "time": "2026-01-01T00:00:00Z"});
    let import = |entries: Value, removed: Value| {
        let file =
            json!({"planx_feedback": 1, "plan_id": "p", "author": "dev", "entries": entries, "removed": removed});
        s.write("feedback.json", file.to_string());
        s.planx(&["import", "feedback.json"]).ok()
    };
    let first =
        json!([entry("a1", "comment", "Too short"), entry("b2", "comment", "Oops"), entry("c3", "approve", "")]);
    let said = import(first.clone(), json!([]));
    assert!(said.contains("Too short") && said.contains("Oops") && said.contains("approves"), "{said}");

    let mut reworded = entry("a1", "comment", "Too long");
    reworded["reworded"] = "2026-01-02T00:00:00Z".into();
    let said = import(json!([reworded]), json!(["b2", "c3", view["threads"][0]["id"]]));
    assert!(said.contains("Too long") && said.contains("b2"), "{said}");
    let settled = refs(&s);
    import(first, json!([]));
    assert_eq!(refs(&s), settled);

    let view = &data_in(&export(&s, "html"))["views"][0];
    let texts: Vec<&Value> = view["threads"].as_array().unwrap().iter().map(|thread| &thread["text"]).collect();
    assert!(texts.len() == 2 && texts.contains(&&json!("Which window?")) && texts.contains(&&json!("Too long")));
    assert_eq!(view["approvals"], json!([]));
}

#[test]
fn an_imported_strike_out_is_listed_and_leaves_markup_whole() {
    let s = Sandbox::new();
    let text = "# Limit\n\nCount and **refuse all** the rest.\n";
    s.capture(text, &["--name", "p"]);
    let view = &data_in(&export(&s, "html"))["views"][0];
    let span = [text.find("and").unwrap(), text.find(" all").unwrap()];
    let entry = json!({"id": "a1", "kind": "comment", "label": "remove", "text": "Why?", "span": span, "commit": view["commit"], "digest": view["digest"], "time": "2026-01-01T00:00:00Z"});
    let file = json!({"planx_feedback": 1, "plan_id": "p", "author": "reader", "entries": [entry]});
    s.write("feedback.json", file.to_string());

    let arrival = json!({"plan_id": "p", "version": 1, "id": "a1", "kind": "comment", "author": "reader", "to": null, "quote": "and **refuse all**", "label": "remove", "text": "Why?"});
    assert_eq!(s.json(&["import", "feedback.json"])["arrivals"], json!([arrival]));
    assert_eq!(s.json(&["import", "feedback.json"])["arrivals"], json!([]));
    s.planx(&["approve", "p", "v1"]).ok();
    assert_eq!(s.planx(&["show", "p", "approved"]).ok(), "# Limit\n\nCount the rest.\n");
}

pub fn unpacked(link: &str) -> String {
    let packed = URL_SAFE_NO_PAD.decode(link.trim().split_once("#planx1.").unwrap().1).unwrap();
    std::io::read_to_string(flate2::read::ZlibDecoder::new(&packed[..])).unwrap()
}

#[test]
fn no_export_carries_a_session_a_launch_line_an_email_or_a_path() {
    const SESSION: &str = "03228114-b666-4ce2-aec9-8e96c5f969b7";
    let s = reviewed();
    let draft = s.write("draft.md", PLAN.replace("memory", "Redis"));
    s.stub(
        "claude",
        &format!("planx capture {} --plan-id p --agent claude --session-id {SESSION}; exit $?", draft.display()),
    );
    s.cd("services/inner").run("claude", &["--model", "model-seven"]).ok();
    s.planx(&["approve", "p", "v2"]).ok();
    let private = [SESSION, "model-seven", "dev@example.com", "services/inner"];
    let stored = s.git(&["log", "--format=fuller", "refs/planx/p"]);
    for secret in private {
        assert!(stored.contains(secret), "{secret} is not in {stored}");
    }
    configure(&s, "viewer_url = \"https://example.com/view\"\n");
    let note = s.json(&["export", "p", "--format", "obsidian", "--review", "--out", "vault"]);
    let note = std::fs::read_to_string(s.dir.join(note["path"].as_str().unwrap())).unwrap();
    for text in [s.planx(&["export", "p", "--review"]).ok(), export(&s, "html"), unpacked(&export(&s, "link")), note] {
        assert!(text.contains("Redis") && text.contains("Which window?"));
        for secret in private.iter().chain([&s.path("").to_str().unwrap()]) {
            assert!(!text.contains(secret), "{secret} is in {text}");
        }
    }
}

#[test]
fn a_long_plan_is_whole_for_a_reader_without_scripts() {
    let s = Sandbox::new();
    let sections: String =
        (0..900).map(|n| format!("## Part {n}\n\n{}See [the API][api].\n\n", "word ".repeat(20))).collect();
    s.capture(&format!("# Long\n\n{sections}[API]: https://example.com/api\n"), &["--name", "p"]);
    let page = export(&s, "html");
    let fallback = page.split_once("</noscript>").unwrap().0;
    assert_eq!(fallback.matches("<h2>Part ").count(), 900);
    assert_eq!(fallback.matches("<a href=\"https://example.com/api\">the API</a>").count(), 900);
}
