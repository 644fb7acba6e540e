//! Where the keyboard is after a hook opens its pane, in a real tmux.

use crate::PLAN;
use crate::fixture::Fixture;
use serde_json::json;

#[test]
fn the_review_takes_the_keyboard_only_from_the_agents_own_pane() {
    // The agent is in pane %0, and the user makes pane %1.
    for (users_move, keeps_focus) in
        [("split-window -d", false), ("split-window", true), ("split-window -Z", true), ("new-window", true)]
    {
        let f = Fixture::new(&[]);
        let payload = json!({
            "hook_event_name": "PermissionRequest", "session_id": "s", "cwd": f.dir,
            "tool_name": "ExitPlanMode", "tool_input": {"plan": PLAN},
        });
        f.write(f.home.join("payload"), payload.to_string());
        let socket = f.path("tmux").display().to_string();
        let tmux = |line: &str| {
            let words = shell_words::split(line).unwrap();
            let words: Vec<&str> = ["-S", &socket].into_iter().chain(words.iter().map(String::as_str)).collect();
            f.run("tmux", &words).out
        };
        let agent = "echo Ready; read go; planx hook < ~/payload";
        let mut tui = f.open(&format!("tmux -f /dev/null -S {socket} new-session '{agent}'"));
        tui.sees("Ready");
        tmux(&format!("{users_move} cat"));
        let focus = || tmux("display-message -p '#{pane_id} #{window_zoomed_flag}'");
        let before = focus();
        tmux("send-keys -t %0 Enter");
        tui.until("the review", |_| tmux("capture-pane -p -t %2").contains("is waiting").then_some(()));
        assert_eq!(focus(), if keeps_focus { &before } else { "%2 1\n" }, "{users_move}");
    }
}
