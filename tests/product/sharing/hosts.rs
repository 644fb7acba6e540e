//! `push` works where `git push` works.

use super::*;
use std::fs;

fn lines_in(repository: &Sandbox, file: &str) -> Vec<String> {
    fs::read_to_string(repository.dir.join(file)).unwrap().lines().map(String::from).collect()
}

#[test]
fn without_atomic_pushes_versions_go_before_their_review() {
    let (server, [a, b]) = team(["a", "b"]);
    server.git(&["config", "receive.advertiseAtomic", "false"]);
    for name in ["fine", "no-notes", "no-plan"] {
        new_plan(&a, name);
        a.planx(&["comment", name, "v1", "-m", "why?"]).ok();
    }
    let script = "echo $1 >> asked; case $1 in refs/planx/no-plan|refs/notes/planx/no-notes) exit 1;; esac";
    hook(&server, "hooks/update", script);
    let pushed = a.planx(&["push", "--all"]);
    assert!(pushed.code == 1 && pushed.err.contains("the review of no-notes"), "{}", pushed.err);
    assert_eq!(refs(&server), ["refs/notes/planx/fine", "refs/planx/fine", "refs/planx/no-notes"]);
    assert_eq!(lines_in(&server, "asked").len(), 5);

    fs::remove_file(server.dir.join("hooks/update")).unwrap();
    a.planx(&["push", "--all"]).ok();
    b.planx(&["pull"]).ok();
    assert_eq!(comments(&b, "no-notes"), ["why?"]);
    a.planx(&["rm", "fine", "--remote", "origin", "--yes"]).ok();
    assert!(!refs(&server).iter().any(|name| name.contains("fine")));
}

#[test]
fn a_refused_push_is_tried_once() {
    for is_atomic in ["true", "false"] {
        let (server, [a]) = team(["a"]);
        server.git(&["config", "receive.advertiseAtomic", is_atomic]);
        hook(&server, "hooks/pre-receive", "echo once >> asked; echo 'closed today'; exit 1");
        for name in ["one", "two", "three"] {
            new_plan(&a, name);
        }
        assert!(a.planx(&["push", "--all"]).fails(1).contains("closed today"));
        assert_eq!(lines_in(&server, "asked"), ["once"]);
    }
}

#[test]
fn a_push_is_compared_with_the_place_that_it_goes_to() {
    let (server, [a]) = team(["a"]);
    let mirror = server.person("mirror");
    mirror.git(&["init", "-q", "--bare"]);
    let [server_url, mirror_url] = [&server, &mirror].map(|place| place.dir.to_str().unwrap());
    new_plan(&a, "p");
    a.planx(&["push", "p", "--remote", mirror_url]).ok();
    a.git(&["config", &format!("url.{mirror_url}.insteadOf"), server_url]);
    a.git(&["config", &format!("url.{server_url}.pushInsteadOf"), server_url]);
    for remote in ["origin", server_url] {
        a.planx(&["push", "p", "--remote", remote]).ok();
        assert_eq!(ids(&server), ["p"]);
        server.git(&["update-ref", "-d", "refs/planx/p"]);
    }
}
