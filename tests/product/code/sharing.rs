//! What leaves a clone, and what a pulled pin can make one do.

use super::context::{pinned, serve};
use super::*;
use planx::plan::{Pin, PinKind};

#[test]
fn a_push_publishes_no_file_content_and_only_text_that_is_shared() {
    let (s, url) = (project(), serve(&[("200 OK", "page-secret")]));
    s.write("draft.rs", "source-secret\n");
    s.ok(&format!("context add p draft.rs '{url}?key=url-secret' --note 'a note for all'"));
    s.shell("echo piped-secret | planx context add p; echo shared-text | planx context add p --share");
    let server = s.publish();
    has(&server.every_object(), &["draft.rs", "a note for all", "shared-text"]);
    lacks(&server.every_object(), &["-secret"]);
    has(&server.cloned_by("other").ok("revise p v1"), &["a note for all", "shared-text"]);
}

#[test]
fn a_text_that_was_unpinned_before_any_push_is_not_sent_unless_it_was_approved() {
    let s = project();
    s.shell("echo piped-secret | planx context add p --name n --share; planx context add p --note noted-secret");
    s.capture(&format!("{PLAN}\nMore.\n"), &["--plan-id", "p"]);
    s.shell("planx context clear p; planx context add p --note approved-note; planx approve p v2");
    s.shell("planx context clear p; planx context add p --note present-note");
    let objects = s.publish().every_object();
    has(&objects, &["approved-note", "present-note"]);
    lacks(&objects, &["-secret"]);
    has(&s.ok("execute p approved --no-mark"), &["approved-note", "More."]);
}

#[test]
fn a_push_publishes_nothing_of_builds_or_changes() {
    let s = built("echo built-secret > src/guard.rs; echo '[DONE:1] said-secret'");
    s.write("draft.rs", "draft-secret\n");
    s.ok("changes p --on src/guard.rs:1 -m remark-secret");
    s.ok("changes --on draft.rs:1 -m remark-secret");
    let objects = s.publish().every_object();
    has(&objects, &["Guard the clock"]);
    lacks(&objects, &["-secret", s.home.to_str().unwrap()]);
}

#[test]
fn pins_from_two_clones_merge() {
    let s = project();
    s.ok("context add p README.md");
    let other = s.publish().cloned_by("other");
    s.shell("planx context add p notes.txt; planx context rm p README.md; planx push p");
    other.capture(&format!("{PLAN}\nMore.\n"), &["--plan-id", "p"]);
    other.shell("planx context add p src; planx pull; planx push p");
    s.ok("pull");
    for clone in [s, other] {
        assert_eq!(pinned(&clone), json!([["file", "notes.txt"], ["file", "src/clock.rs"]]));
        assert_eq!(clone.data("status p")["version"], 2);
    }
}

#[test]
fn a_pulled_pin_leads_to_no_ignored_or_outside_file() {
    let (s, url) = (project(), serve(&[("200 OK", "fetched-secret")]));
    let outside = s.path("other/outside.txt");
    let names = [".env", "../outside.txt", outside.to_str().unwrap(), ".git/config", "link", "up/outside.txt"];
    let files = names.iter().chain(&["notes.txt"]).map(|name| Pin::of(PinKind::File, *name, b""));
    let layouts = [".venv", "..", "up"].map(|name| Pin::of(PinKind::Tree, name, b""));
    let pins = files.chain(layouts).chain([Pin::of(PinKind::Url, url, b"as it was")]);
    s.write("../pins", pins.map(|pin| json!(pin).to_string() + "\n").collect::<String>());
    s.shell(
        "blob=$(git hash-object -w ../pins)
         tree=$( (git ls-tree refs/planx/p; printf '100644 blob %s\\tcontext.jsonl\\n' $blob) | git mktree)
         commit=$(printf 'p: context\\n\\nPlanx-Format: 1\\nPlanx-Kind: context\\n' | git commit-tree -p refs/planx/p $tree)
         git update-ref refs/planx/p $commit",
    );
    let other = s.publish().cloned_by("other");
    for name in [".env", "../outside.txt", ".venv/name-secret"] {
        other.write(name, "file-secret\n");
    }
    for (target, link) in [("../outside.txt", "link"), ("..", "up")] {
        std::os::unix::fs::symlink(target, other.dir.join(link)).unwrap();
    }
    for step in ["context ls p", "context update p"] {
        other.ok(step);
        let told = other.ok("execute p v1 --no-mark") + &other.ok("status p");
        has(&told, &["- notes.txt", "as it was"]);
        lacks(&told, &["-secret", ".env", "outside.txt", ".git/config", "- link"]);
    }
    // An endpoint cannot read files, so it is sent their text.
    let endpoint = serve(&[("401 Unauthorized", "no")]);
    let team = format!("agents: {{e: {{model: m, base_url: '{endpoint}'}}}}\nfailure_policy: {{max_retries: 0}}\n");
    other.write("../team.yaml", team);
    other.line("run 'Plan it' --config ../team.yaml --context p").fails(1);
    has(&other.ok("convo"), &["one\ntwo"]);
    lacks(&other.ok("convo"), &["-secret"]);
    other.ok("context clear p");
    lacks(&other.git(&["show", "refs/planx/p:context.jsonl"]).replace("\"removed\":true,\"hash\"", ""), &["\"hash\""]);
}

#[test]
fn what_others_say_after_an_approval_is_not_built_until_it_is_approved_too() {
    let s = project();
    s.workflow("agent: builder");
    s.scripted("builder", "echo $call > src/guard.rs");
    let other = s.publish().cloned_by("other");
    other.shell("planx comment p v1 -m Known; planx push p; planx comment p v1 -m Unpulled");
    let own = s.data("comment p v1 -m Mine")["id"].as_str().unwrap().to_owned();
    s.shell("planx pull; planx comment p v1 -m Two; planx approve p v1; planx push p");
    other.shell(&format!("planx pull; planx reply p {own} -m Instead --resolve; planx approve p v1; planx push p"));
    s.ok("pull");
    has(&s.ok("status p"), &["Others who approve v1: other"]);
    has(&s.shell("planx build p v1 2>&1"), &["2 remarks from other"]);
    for brief in [s.asked("builder", 1), s.ok("execute p v1 --no-mark")] {
        has(&brief, &["Known", "Mine", "Two"]);
        lacks(&brief, &["Unpulled", "Instead"]);
    }
    has(&s.ok("revise p v1"), &["Unpulled"]);
    s.screen(&["p"]).sees(" quit").press("a").sees("Unpulled").press("enter").sees("Approved v1").press("q").ends();
    has(&s.ok("execute p v1 --no-mark"), &["Unpulled"]);
}

#[test]
fn the_context_of_an_approved_version_stays_as_it_was_approved() {
    let s = project();
    s.shell("planx context add p --note Before; planx approve p v1");
    let other = s.publish().cloned_by("other");
    other.shell("planx context clear p; planx context add p --note Theirs; planx push p");
    s.shell("planx context add p --note Meanwhile; planx pull; planx context add p --note Afterwards");
    let brief = s.ok("execute p v1 --no-mark");
    has(&brief, &["Before"]);
    lacks(&brief, &["Theirs", "Meanwhile", "Afterwards"]);
    has(&s.line("execute p v1 --no-mark").err, &["changes to the context"]);
    s.ok("approve p v1");
    let brief = s.ok("execute p v1 --no-mark");
    has(&brief, &["Theirs"]);
    lacks(&brief, &["Before", "Left out"]);
    assert_eq!(brief.matches("Approved by").count(), 1);
}
