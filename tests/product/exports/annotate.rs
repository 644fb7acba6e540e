use super::*;
use crate::terminal::Terminal;

/// Comments on the first line in the terminal, and returns what went down the pipe.
fn annotate(s: &Sandbox) -> String {
    let mut review = Terminal::start(s, "sh", &["-c", "planx annotate notes.md | cat > \"$HOME/feedback\""], (100, 30));
    review.sees("Limit uploads").press("f").types("Name the limit").press("enter").sees("┃ Name the limit");
    review.press("q").ends();
    std::fs::read_to_string(s.home.join("feedback")).unwrap()
}

#[test]
fn the_feedback_goes_down_a_pipe_in_a_repository_or_outside_one() {
    for s in [Sandbox::new(), Sandbox::empty()] {
        let file = s.write("notes.md", PLAN);
        let feedback = annotate(&s);
        assert!(feedback.contains("Name the limit") && feedback.contains("# Limit uploads"), "{feedback}");
        assert!(!feedback.contains('\x1b'));
        assert_eq!(std::fs::read_to_string(file).unwrap(), PLAN);
    }
}

#[test]
fn annotating_again_shows_what_changed() {
    let s = Sandbox::new();
    s.write("notes.md", PLAN);
    annotate(&s);
    s.write("notes.md", PLAN.replace("memory", "Redis"));
    let mut review = Terminal::start(&s, "planx", &["annotate", "notes.md"], (100, 30));
    review.sees("memory").sees("Redis").sees("Name the limit").press("q").ends();
}

#[test]
fn nothing_of_it_is_listed_or_pushed() {
    let s = reviewed();
    let remote = s.person("remote");
    remote.git(&["init", "-q", "--bare"]);
    s.git(&["remote", "add", "origin", remote.dir.to_str().unwrap()]);
    s.write("notes.md", PLAN.replace("memory", "a private place"));
    let before = refs(&s);
    annotate(&s);
    assert_eq!(refs(&s), before);
    s.planx(&["push", "--all"]).ok();
    let pushed = remote.git(&["log", "--all", "-p"]);
    assert!(
        pushed.contains("Which window?") && !pushed.contains("private place") && !pushed.contains("Name the limit")
    );
}
