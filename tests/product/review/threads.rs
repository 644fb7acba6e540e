//! When a request leaves the briefs, and rewording and deleting one's own words.

use super::*;

fn is_asked(s: &Repo, words: &str) -> bool {
    s.px("revise p latest").ok().contains(words)
}

#[test]
fn a_request_stays_until_it_is_answered_whatever_becomes_of_its_words() {
    let s = Repo::new();
    let id = s.says("comment p v1 --lines 7 -m 'Cap it at 1 KiB'");
    assert_eq!(s.revise(&PLAN.replace("bodies", "payloads"))["unanswered"], json!([id]));
    assert!(is_asked(&s, "Cap it") && is_asked(&s, "has changed since"));
    s.revise(&PLAN.replace("Keep bodies small.\n\n", ""));
    assert!(is_asked(&s, "Cap it"));
    s.agent().px(&format!("resolve p {id}")).fails(1);
    s.agent().px(&format!("reply p {id} -m 'There are no bodies now'")).ok();
    assert!(!is_asked(&s, "Cap it"));
}

#[test]
fn an_answered_note_is_not_asked_again_until_a_person_comes_back_to_it() {
    let s = Repo::new();
    let id = s.says("comment p v1 -m 'Add a rollout'");
    s.agent().px(&format!("reply p {id} -m Added")).ok();
    s.revise(&format!("{PLAN}\nRoll out.\n"));
    assert!(!is_asked(&s, "Add a rollout"));
    s.px(&format!("resolve p {id}")).ok();
    s.colleague(|bob| _ = bob.px(&format!("reply p {id} -m 'Not enough'")).ok());
    assert!(is_asked(&s, "Not enough"));
    assert_eq!(s.value("status p")["state"], "changes_requested");
}

#[test]
fn thanks_for_praise_asks_for_nothing() {
    let s = Repo::new();
    let id = s.says("comment p v1 --lines 3 --label looks-good");
    s.px(&format!("reply p {id} -m thanks")).ok();
    assert_eq!(s.value("status p")["state"], "new");
    s.px("handoff p v1 revise --print").fails(1);
}

#[test]
fn unshared_words_leave_every_ref() {
    let s = Repo::new();
    let kept = s.says("comment p v1 -m 'The word is swordfish'");
    let gone = s.says("comment p v1 -m 'Mine is hunter2'");
    s.agent().px(&format!("reply p {gone} -m 'Noted hunter2'")).ok();
    let reply = s.says(&format!("reply p {kept} -m 'Or marlin'"));
    s.px(&format!("comment p --delete {gone}")).ok();
    s.px(&format!("comment p --edit {kept} -m 'Ask me for the word'")).ok();
    s.px(&format!("comment p --edit {reply} -m 'Or Bob'")).ok();
    s.px("push p").ok();
    for history in [s.history(), s.cd("../remote").git(&["log", "--all", "-p"])] {
        assert!(["swordfish", "hunter2", "marlin"].iter().all(|word| !history.contains(word)), "{history}");
    }
    let threads = s.value("comments p");
    assert_eq!(threads.as_array().unwrap().len(), 1);
    assert_eq!([&threads[0]["text"], &threads[0]["replies"][0]["text"]], ["Ask me for the word", "Or Bob"]);
}

#[test]
fn shared_words_are_hidden_everywhere_and_the_command_says_that_they_stay() {
    let s = Repo::new();
    let reworded = s.says("comment p v1 -m swordfish");
    let deleted = s.says("comment p v1 -m hunter2");
    s.git(&["push", "-q", "origin", "refs/planx/p", "refs/notes/planx/p"]);
    for line in [format!("comment p --edit {reworded} -m 'Ask me'"), format!("comment p --delete {deleted}")] {
        assert!(s.px(&line).err.contains("has been shared"), "{line}");
    }
    s.colleague(|bob| {
        bob.px(&format!("comment p --delete {reworded}")).fails(1);
        let printed = ["log p", "comments p", "revise p v1", "search hunter2"].map(|line| bob.px(line).out).concat();
        assert!(
            printed.contains("Ask me") && !printed.contains("swordfish") && !printed.contains("hunter2"),
            "{printed}"
        );
    });
}

#[test]
fn an_agent_cannot_change_a_persons_words() {
    let s = Repo::new();
    let id = s.says("comment p v1 -m 'Keep the audit log'");
    s.agent().px(&format!("comment p --delete {id}")).fails(1);
    s.agent().px(&format!("comment p --edit {id} -m 'Drop it'")).fails(1);
    assert!(is_asked(&s, "Keep the audit log"));
}

#[test]
fn changing_words_that_an_approval_covers_ends_it() {
    for (is_shared, change) in
        [(false, "--edit ID -m New"), (true, "--edit ID -m New"), (false, "--delete ID"), (true, "--delete ID")]
    {
        let s = Repo::new();
        let id = s.says("comment p v1 -m 'Keep the audit log'");
        s.px("approve p v1").ok();
        if is_shared {
            s.px("push p").ok();
        }
        assert!(s.px(&format!("comment p {}", change.replace("ID", &id))).err.contains("has ended"), "{change}");
        assert_eq!(s.approved(), Value::Null);
    }
}

#[test]
fn an_anchor_has_a_path_and_a_side() {
    let s = Repo::new();
    s.px("comment p v1 --on plan.md:3 -m Here").ok();
    assert!(s.px("comment p v1 --on other.md:3 -m There").fails(2).contains("plan.md"));
    let thread = &s.value("comments p")[0];
    assert_eq!(json!([thread["path"], thread["side"], thread["lines"]]), json!(["plan.md", "new", [3, 3]]));
    assert_eq!(s.value("show p v1")["files"], json!([{"path": "plan.md", "text": PLAN}]));
}

#[test]
fn a_request_that_is_reworded_after_its_answer_is_asked_again() {
    for is_shared in [false, true] {
        let s = Repo::new();
        let id = s.says("comment p v1 -m 'Use three replicas'");
        s.agent().px(&format!("reply p {id} -m Done")).ok();
        s.revise(&format!("{PLAN}\nThree replicas.\n"));
        if is_shared {
            s.px("push p").ok();
        }
        s.px(&format!("comment p --edit {id} -m 'Use five replicas'")).ok();
        assert!(is_asked(&s, "five replicas"));
        assert_eq!(s.value("status p")["state"], "changes_requested");
    }
}

#[test]
fn deleting_a_comment_keeps_other_peoples_replies() {
    let s = Repo::new();
    let id = s.says("comment p v1 --lines 5 -m 'Mine is hunter2'");
    s.agent().px(&format!("reply p {id} -m 'Noted hunter2'")).ok();
    s.colleague(|bob| _ = bob.px(&format!("reply p {id} -m 'Billing reads this table'")).ok());
    s.px(&format!("comment p --delete {id}")).ok();
    s.px(&format!("comment p --delete {id}")).fails(1);
    s.px("approve p v1").ok();
    for line in ["log p", "comments p", "revise p v1", "execute p v1", "export p --format md --review"] {
        let printed = s.px(line).ok();
        assert!(printed.contains("Billing reads") && !printed.contains("hunter2"), "{line}: {printed}");
    }
}

#[test]
fn resolving_does_not_close_a_reply_that_was_not_pulled_yet() {
    let s = Repo::new();
    let id = s.says("comment p v1 --lines 3 -m 'Which Redis?'");
    s.colleague(|bob| {
        bob.px(&format!("reply p {id} -m 'Not Redis'")).ok();
        // These put the resolution after the reply in the order of events.
        s.px("comment p v1 --lines 5 --label looks-good").ok();
        s.px("comment p v1 --lines 7 --label looks-good").ok();
        s.px(&format!("resolve p {id}")).ok();
    });
    assert!(s.px("revise p v1").ok().contains("Not Redis"));
    s.px(&format!("resolve p {id}")).ok();
    assert!(!s.px("revise p v1").ok().contains("Not Redis"));
}
