use super::*;
use std::fs;

fn with_vault(settings: &str) -> (Sandbox, std::path::PathBuf) {
    let s = reviewed();
    fs::create_dir(s.home.join("vault")).unwrap();
    configure(&s, &format!("[obsidian]\nvault = \"~/vault\"\n{settings}"));
    let folder = s.home.join("vault/Plans");
    (s, folder)
}

#[test]
fn a_note_has_front_matter_tags_and_a_backlink() {
    let (s, folder) = with_vault("");
    s.capture("# ../Limit: \"uploads\"\n\nText.\n", &["--plan-id", "p"]);
    export(&s, "obsidian");
    let note = fs::read_to_string(folder.join("Limit uploads v2.md")).unwrap();
    let front: serde_json::Value = serde_yaml::from_str(note.split("---\n").nth(1).unwrap()).unwrap();
    assert_eq!((&front["title"], &front["tags"][0]), (&"../Limit: \"uploads\"".into(), &"planx".into()));
    assert!(note.contains("[[repo plans]]") && note.ends_with("Text.\n"), "{note}");
}

#[test]
fn another_note_is_never_overwritten_and_the_same_one_is_not_repeated() {
    let (s, folder) = with_vault("");
    let mine = s.write(folder.join("Limit uploads v1.md"), "My own note");
    assert_eq!(export(&s, "obsidian"), export(&s, "obsidian"));
    assert_eq!(fs::read_to_string(mine).unwrap(), "My own note");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn an_approval_saves_a_note_only_if_that_is_set() {
    for is_set in [false, true] {
        let (s, folder) = with_vault(&format!("on_approve = {is_set}\n"));
        s.planx(&["approve", "p", "v1"]).ok();
        let note = fs::read_to_string(folder.join("Limit uploads v1.md"));
        assert_eq!(note.is_ok_and(|note| note.contains("Which window?")), is_set);
    }
}

#[test]
fn a_missing_vault_fails_the_export_but_not_an_approval() {
    let (s, folder) = with_vault("on_approve = true\n");
    fs::remove_dir(folder.parent().unwrap()).unwrap();
    assert!(s.planx(&["export", "p", "--format", "obsidian"]).fails(2).contains("does not exist"));
    let approved = s.planx(&["approve", "p", "v1"]);
    assert!(approved.code == 0 && approved.err.contains("No note was saved"), "{}", approved.err);
}
