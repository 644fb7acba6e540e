use super::*;

#[test]
fn refs_are_listed_as_git_lists_them_loose_or_packed() {
    let (person, mut dice) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    person.git(&["tag", "-m", "Peeled in packed-refs", "annotated"]);
    let targets = ["HEAD", "annotated"].map(|name| person.git(&["rev-parse", name]));
    let prefixes = ["refs/a/", "refs/planx-trash/", "refs/planx/", "refs/planx/deep/", "refs/planx0/", "refs/z/"];
    let repo = planx::git::Repo::open(&person.dir).unwrap();
    for round in 0..3 {
        for _ in 0..500 {
            let name = format!(".git/{}né{}", dice.choice(prefixes).unwrap(), dice.u8(..));
            person.write(name, dice.choice(&targets).unwrap());
        }
        if round < 2 {
            person.git(&["pack-refs", "--all"]);
        }
        for prefix in prefixes.into_iter().chain(["refs/none/"]) {
            let ours: String =
                repo.tips(prefix).unwrap().iter().map(|(name, tip)| format!("{prefix}{name} {tip}\n")).collect();
            assert_eq!(ours, person.git(&["for-each-ref", "--format=%(refname) %(objectname)", prefix]), "{prefix}");
        }
    }
}
