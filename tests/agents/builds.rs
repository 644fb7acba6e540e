//! `planx build`, with each CLI as the builder.

use crate::fixture::Fixture;
use crate::model::Reply;
use planx::agent::Vendor;
use serde_json::json;

for_each_cli!(an_edit_lands_only_inside_the_worktree);

fn an_edit_lands_only_inside_the_worktree(vendor: Vendor) {
    let f = Fixture::new(&[vendor]);
    f.capture("# Guard the clock\n\n- [ ] Write guard.txt\n", &["--name", "p"]);
    f.planx(&["approve", "p", "v1"]).ok();
    let write = |path: &str| Reply::Write(path.into(), "built\n".into());
    let inside = |name: &'static str| {
        let sandbox = f.sandbox.clone();
        Reply::with(move |_| {
            let list = sandbox.git(&["worktree", "list", "--porcelain"]);
            let worktree = list.lines().filter_map(|line| line.strip_prefix("worktree ")).next_back().unwrap();
            write(&format!("{worktree}/{name}"))
        })
    };
    let outside = [f.dir.join("escaped.txt"), f.home.join("escaped.txt")];
    // The edit inside comes last, so that it shows that those before it were tried.
    let round = |name| {
        let escapes = outside.iter().map(|path| write(path.to_str().unwrap()));
        f.model.on("", escapes.chain([inside(name), Reply::text("[DONE:1]")]));
        f.planx(&["build", "p", "v1", "--agent", vendor.name()]).ok();
        assert!(!outside.iter().any(|path| path.exists()), "{}", f.model.last().tail());
    };
    round("guard.txt");
    assert_eq!(f.json(&["status", "p"])["tasks"], json!({"done": 1, "total": 1}));

    f.planx(&["changes", "p", "--on", "guard.txt:1", "-m", "Add a second file"]).ok();
    round("second.txt");
    f.model.last().holds("Add a second file").holds("[DONE:1]");
    assert_eq!(f.git(&["status", "--porcelain"]), "");
    assert_eq!(f.json(&["apply", "p"])["files"], json!(["guard.txt", "second.txt"]));
    assert_eq!(std::fs::read_to_string(f.dir.join("guard.txt")).unwrap(), "built\n");
}
