use super::*;
use std::{fs, path::PathBuf};

const LIMITS: &str = "add-rate-limiting-to-the-api-50b5";

/// The sample store, with the plans of `/home/dev/app` made in this person's repository.
fn store(person: &Sandbox) -> PathBuf {
    let store = person.home.join(".planx");
    person.run("cp", &["-r", concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/npm-store"), store.to_str().unwrap()]).ok();
    for id in [LIMITS, "plan-01f7"] {
        let meta = store.join("plans").join(id).join("meta.json");
        fs::write(&meta, fs::read_to_string(&meta).unwrap().replace("/home/dev/app", person.dir.to_str().unwrap()))
            .unwrap();
    }
    store
}

#[test]
fn an_npm_store_keeps_its_ids_numbers_times_and_reviews() {
    let person = Sandbox::new();
    let store = store(&person);
    let path = store.to_str().unwrap();
    assert_eq!(person.json(&["import", path])["left"], 1);
    assert_eq!(ids(&person), [LIMITS, "plan-01f7"]);
    let listed = &person.json(&["list"])[1];
    assert_eq!((&listed["created"], &listed["executed"]["version"]), (&"2027-01-02T17:03:26Z".into(), &3.into()));
    let brief = person.json(&["revise", LIMITS, "v1"]);
    assert_eq!(brief["text"], fs::read_to_string(store.join(format!("plans/{LIMITS}/v1.md"))).unwrap());
    assert_eq!(
        (&brief["edits"][0]["line"], &brief["feedback"][0]["general"]),
        (&12.into(), &"Add a rollout section.".into())
    );
    assert_eq!(comments(&person, LIMITS).len(), 5);
    assert_eq!(person.json(&["revise", LIMITS, "v3"])["feedback"][0]["annotations"], serde_json::json!([]));
    let resume = person.planx(&["handoff", LIMITS, "v3", "resume", "--print"]).ok();
    assert!(resume.contains("22222222-") && resume.contains("acceptEdits"), "{resume}");
    assert!(!person.git(&["log", "refs/planx"]).contains("acceptEdits"));
    assert_eq!(person.json(&["defaults"])["revise_command"], "codex exec --full-auto");

    person.planx(&["import", path, "--all"]).ok();
    person.planx(&["show", "docs-search", "v1"]).fails(2);
    let orphan = &person.json(&["comments", "docs-search", "v2"])[0];
    assert_eq!(
        (&orphan["text"], &orphan["version"], &orphan["state"]),
        (&"Five is too few.".into(), &2.into(), &"changed".into())
    );

    revise(&person, "docs-search", "Carried on here.");
    let before = person.git(&["for-each-ref"]);
    assert_eq!(person.json(&["import", path, "--all"])["unchanged"], 3);
    assert_eq!(person.git(&["for-each-ref"]), before);
}

#[test]
fn one_damaged_plan_does_not_stop_the_rest_and_lone_surrogates_are_read() {
    let person = Sandbox::new();
    let store = store(&person);
    fs::write(store.join("plans/plan-01f7/versions.json"), "{").unwrap();
    let feedback = r#"{"version": 3, "general": "cut \ud83d, whole \ud83d\ude00, literal \\ud83d"}"#;
    fs::write(store.join(format!("plans/{LIMITS}/feedback/v3-older.json")), feedback).unwrap();
    assert!(person.planx(&["import", store.to_str().unwrap()]).fails(1).contains("plan-01f7/versions.json"));
    assert!(comments(&person, LIMITS).contains(&"cut \u{fffd}, whole 😀, literal \\ud83d".into()));
}

#[test]
fn a_tracked_files_history_becomes_its_versions() {
    let person = Sandbox::new();
    let long = "A line that stays the same through every version of the plan.\n\n".repeat(4);
    let texts = ["One.", "Two.", "One.", "Uncommitted."].map(|body| plan("Tracked", &format!("{long}{body}")));
    for (text, name) in texts.iter().zip(["first.md", "plans/p.md", "plans/p.md"]) {
        _ = fs::remove_file(person.dir.join("first.md"));
        person.write(name, text);
        person.git(&["add", "-A"]);
        person.git(&["commit", "-qm", "Change"]);
    }
    person.write("plans/p.md", texts[3].replace('\n', "\r\n"));
    person.write("plans/deep/LOOSE.MD", "# Loose\n");
    person.write("plans/notes.txt", "# Not Markdown\n");
    person.planx(&["import", "plans"]).ok();
    assert_eq!(column(&person.json(&["list"]), "title"), ["Loose", "Tracked"]);
    assert_eq!(["v1", "v2", "v3", "v4"].map(|version| person.planx(&["show", "tracked", version]).ok()), texts);
    let before = person.git(&["for-each-ref"]);
    person.planx(&["import", "plans"]).ok();
    assert_eq!(person.git(&["for-each-ref"]), before);
}
