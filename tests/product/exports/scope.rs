//! An export holds the version named and no more, and stops at a credential.

use super::files::unpacked;
use super::*;

const FORMATS: [&str; 4] = ["md", "html", "link", "obsidian"];

/// All that an export of the latest version holds, or the error.
fn exported(s: &Sandbox, format: &str, flags: &[&str]) -> Result<String, String> {
    let out = format!("out-{}", fastrand::u64(..));
    let ran = s.planx(&[&["export", "p", "--json", "--review", "--format", format, "--out", &out], flags].concat());
    if ran.code != 0 {
        assert!(!s.dir.join(out).exists());
        return Err(ran.out + &ran.err);
    }
    let answer: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    let text = std::fs::read_to_string(s.dir.join(answer["path"].as_str().unwrap())).unwrap();
    Ok(if format == "link" { unpacked(&text) } else { text })
}

fn key() -> String {
    ["AKIA", "Q7ZL3MXW5TB2KD4N"].concat()
}

#[test]
fn nothing_of_an_earlier_version_goes_without_history() {
    let s = Sandbox::new();
    configure(&s, "viewer_url = \"https://example.com/view\"\n");
    let first = "# P\n\nKeep the zebra counters in memory.\n\n## Walrus\n\nCall the okapi.\n\nFeed the ibex.\n";
    s.capture(first, &["--name", "p"]);
    s.planx(&["context", "add", "p", "--note", "narwhal"]).ok();
    s.planx(&["comment", "p", "v1", "--lines", "3", "-m", "Reword this"]).ok();
    s.planx(&["comment", "p", "v1", "--lines", "7", "-m", "Still open"]).ok();
    let settled = s.json(&["comment", "p", "v1", "--lines", "9", "-m", "No ibex"]);
    s.capture("# P\n\nKeep the counters in memory.\n", &["--plan-id", "p"]);
    s.planx(&["resolve", "p", settled["id"].as_str().unwrap()]).ok();
    for format in FORMATS {
        let alone = exported(&s, format, &[]).unwrap();
        assert!(alone.contains("Reword this") && alone.contains("Still open"), "{format}");
        for word in ["zebra", "Walrus", "okapi", "ibex", "narwhal"] {
            assert!(!alone.contains(word), "{word} is in {format}");
        }
        let whole = exported(&s, format, &["--history"]).unwrap();
        assert!(["zebra", "okapi", "No ibex"].iter().all(|word| whole.contains(word)), "{format}");
    }
}

#[test]
fn an_export_stops_only_at_a_credential_that_it_would_carry() {
    let s = Sandbox::new();
    s.capture(&format!("# P\n\nUse {}.\n", key()), &["--name", "p"]);
    s.planx(&["comment", "p", "v1", "--lines", "3", "-m", "Take it out"]).ok();
    for format in FORMATS {
        let said = exported(&s, format, &[]).unwrap_err();
        assert!(said.contains("v1, line 3") && said.contains("--allow-secrets") && !said.contains(&key()), "{said}");
        assert!(exported(&s, format, &["--allow-secrets"]).unwrap().contains(&key()));
    }
    s.capture("# P\n\nUse the vault.\n", &["--plan-id", "p"]);
    for format in FORMATS {
        assert!(!exported(&s, format, &[]).unwrap().contains(&key()));
        assert!(exported(&s, format, &["--history"]).unwrap_err().contains("quote of comment"));
    }
    let comment = s.json(&["comment", "p", "v2", "-m", &format!("It was {}", key())]);
    for format in FORMATS {
        assert!(exported(&s, format, &[]).unwrap_err().contains(comment["id"].as_str().unwrap()));
    }
    s.planx(&["export", "p"]).ok();
}

#[test]
fn an_approval_saves_no_note_that_holds_a_credential() {
    let s = Sandbox::new();
    std::fs::create_dir(s.home.join("vault")).unwrap();
    configure(&s, "[obsidian]\nvault = \"~/vault\"\non_approve = true\n");
    s.capture(&format!("# P\n\nUse {}.\n", key()), &["--name", "p"]);
    let approved = s.planx(&["approve", "p", "v1"]);
    assert!(approved.code == 0 && approved.err.contains("v1, line 3"), "{}", approved.err);
    assert!(!s.home.join("vault/Plans").exists());
}
