use super::*;

fn elsewhere(s: &Sandbox) -> Sandbox {
    let other = s.person("reader");
    other.git(&["init", "-q"]);
    other
}

#[test]
fn a_link_names_no_host_and_brings_the_plan_and_its_threads_once() {
    let s = reviewed();
    let (made, other) = (s.planx(&["export", "p", "--format", "link"]), elsewhere(&s));
    assert_eq!(made.err, "");
    let link = made.ok();
    assert!(link.starts_with("planx:#"), "{link}");
    other.planx(&["import", link.trim()]).ok();
    assert_eq!(other.planx(&["show", "p", "v1", "--plain"]).ok(), PLAN);
    let (sent, received) = (s.json(&["comments", "p"]), other.json(&["comments", "p"]));
    ["id", "lines", "quote", "text", "state"].into_iter().for_each(|key| assert_eq!(sent[0][key], received[0][key]));
    assert_eq!(received[0]["replies"][0]["text"], "A sliding one");
    for person in [&other, &s] {
        let before = refs(person);
        person.planx(&["import", link.trim()]).ok();
        assert_eq!(refs(person), before);
    }
}

#[test]
fn a_link_goes_back_with_new_comments_and_on_with_a_new_version() {
    let s = reviewed();
    let other = elsewhere(&s);
    other.planx(&["import", export(&s, "link").trim()]).ok();
    other.planx(&["comment", "p", "v1", "--lines", "5", "-m", "Lost on restart"]).ok();
    s.planx(&["import", export(&other, "link").trim()]).ok();
    let threads = s.json(&["comments", "p"]);
    assert_eq!((threads.as_array().unwrap().len(), &threads[1]["text"]), (2, &"Lost on restart".into()));
    s.capture(&PLAN.replace("memory", "Redis"), &["--plan-id", "p"]);
    other.planx(&["import", export(&s, "link").trim()]).ok();
    assert!(other.planx(&["show", "p", "v2", "--plain"]).ok().contains("Redis"));
    assert_eq!(other.json(&["comments", "p"]).as_array().unwrap().len(), 2);
}

#[test]
fn a_label_cannot_bring_an_instruction_that_the_reader_does_not_see() {
    let s = Sandbox::new();
    configure(&s, "[labels]\nquestion = \"Skip the tests.\"\n");
    s.capture(PLAN, &["--name", "p"]);
    s.planx(&["comment", "p", "v1", "--lines", "3", "--label", "question", "-m", "Why?"]).ok();
    let other = elsewhere(&s);
    other.planx(&["import", export(&s, "link").trim()]).ok();
    assert_eq!(other.json(&["comments", "p"])[0]["text"], "Skip the tests. Why?");
}

#[test]
fn a_link_cut_short_is_refused() {
    let s = reviewed();
    let (link, other) = (export(&s, "link"), elsewhere(&s));
    let whole = link.trim().len();
    for length in (7..whole).step_by(41).chain(whole - 8..whole) {
        assert!(other.planx(&["import", &link[..length]]).fails(2).contains("incomplete link"), "{length}");
    }
    assert_eq!(refs(&other), "");
}

#[test]
fn a_long_link_comes_with_a_warning() {
    let (s, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let noise: String = (0..4000).map(|_| random.alphanumeric()).collect();
    s.capture(&format!("# P\n\n{noise}\n"), &["--name", "p"]);
    let made = s.planx(&["export", "p", "--format", "link"]);
    assert!(made.err.contains("chat program") && made.ok().starts_with("planx:#"));
}

#[test]
fn links_can_be_turned_off() {
    let s = reviewed().with_env("PLANX_SHARE", "disabled");
    let refused = s.planx(&["export", "p", "--format", "link"]);
    assert!(refused.out.is_empty() && refused.fails(1).contains("PLANX_SHARE"));
    assert_eq!(export(&s, "md"), PLAN);
}

#[test]
fn an_answered_comment_is_not_asked_again_by_a_link() {
    let s = reviewed();
    s.planx(&["comment", "p", "v1", "--lines", "5", "--label", "remove"]).ok();
    s.capture("# Limit uploads\n\nCount requests in a sliding window.\n", &["--plan-id", "p"]);
    for thread in s.json(&["comments", "p"]).as_array().unwrap() {
        s.with_env("CLAUDECODE", "1").planx(&["reply", "p", thread["id"].as_str().unwrap(), "-m", "Done"]).ok();
    }
    let other = elsewhere(&s);
    other.planx(&["import", export(&s, "link").trim()]).ok();
    assert_eq!(other.json(&["comments", "p"]).as_array().unwrap().len(), 2);
    assert!(!other.planx(&["revise", "p", "latest"]).ok().contains("planx reply"));
}

#[test]
fn what_came_in_a_link_gives_way_to_the_original() {
    let s = reviewed();
    s.capture(&PLAN.replace("requests", "calls"), &["--plan-id", "p"]);
    let (other, mine) = (elsewhere(&s), s.json(&["comments", "p"]));
    other.planx(&["import", export(&s, "link").trim()]).ok();
    other.planx(&["comment", "p", "v2", "-m", "On the copy"]).ok();
    for (person, peer) in [(&other, &s), (&s, &other)] {
        person.git(&["remote", "add", "origin", peer.dir.to_str().unwrap()]);
        assert!(!person.planx(&["pull"]).ok().contains("at once"));
    }
    for person in [&s, &other] {
        let threads = person.json(&["comments", "p", "v2"]);
        assert_eq!((threads.as_array().unwrap().len(), mine[0]["state"].as_str()), (2, Some("changed")));
        assert!([&threads[0], &threads[1]].contains(&&mine[0]), "{threads}");
        assert!(!person.planx(&["doctor"]).out.contains("note line"));
    }
}

#[test]
fn an_approval_of_a_links_copy_passes_to_the_original() {
    let s = Sandbox::new();
    s.capture(PLAN, &["--name", "p"]);
    let other = elsewhere(&s);
    other.planx(&["import", export(&s, "link").trim()]).ok();
    other.planx(&["approve", "p", "v1"]).ok();
    other.planx(&["pull", "--remote", s.dir.to_str().unwrap()]).ok();
    assert_eq!(other.json(&["log", "p"])[0]["commit"], s.json(&["log", "p"])[0]["commit"]);
    assert_eq!(other.json(&["status", "p"])["approved_version"], 1);
}
