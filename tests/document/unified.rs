//! The plain diff is exact.

use crate::generate::revision;
use crate::support::{parse, seeded};
use planx::document::diff::unified;
use proptest::prelude::*;
use std::{env, fs, process::Command};

fn git_apply(old: &str, patch: &str) -> String {
    let home = tempfile::tempdir().unwrap();
    let plan = home.path().join("plan.md");
    fs::write(&plan, old).unwrap();
    fs::write(home.path().join("patch"), patch).unwrap();
    let mut git = Command::new("git");
    git.env_clear().env("PATH", env::var_os("PATH").unwrap()).env("HOME", home.path());
    git.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CEILING_DIRECTORIES", home.path().parent().unwrap());
    let output = git.args(["apply", "--allow-empty", "patch"]).current_dir(&home).output().unwrap();
    assert!(output.status.success(), "{}\n{patch}", String::from_utf8_lossy(&output.stderr));
    fs::read_to_string(plan).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, ..seeded() })]

    #[test]
    fn git_applies_the_patch((old, new) in revision()) {
        let patch = unified(&parse(&old), &parse(&new), "a/plan.md", "b/plan.md");
        prop_assert_eq!(patch.is_empty(), old == new);
        prop_assert_eq!(git_apply(&old, &patch), new);
    }
}

#[test]
fn git_applies_a_rewrite_too_large_to_compare_in_full() {
    let text = |step: usize| (0..9_000).map(|n| format!("{}\n", n * n / step % 7)).collect::<String>();
    let (old, new) = (text(11), text(13));
    assert_eq!(git_apply(&old, &unified(&parse(&old), &parse(&new), "a/plan.md", "b/plan.md")), new);
}
