//! Real processes racing and dying. `PLANX_STRESS=full` runs the long form, and `PLANX_SEED` changes the dice.

use super::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub fn sized<T>(quick: T, full: T) -> T {
    if std::env::var("PLANX_STRESS").is_ok_and(|form| form == "full") { full } else { quick }
}

pub fn dice() -> fastrand::Rng {
    fastrand::Rng::with_seed(std::env::var("PLANX_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

#[test]
fn many_writers_lose_nothing_while_gc_runs() {
    for format in ["files", "reftable"] {
        let (person, rounds, done) = (Sandbox::empty(), sized(1, 10), AtomicBool::new(false));
        // Git before 2.45 has only files, and ignores this.
        person.with_env("GIT_DEFAULT_REF_FORMAT", format).git(&["init", "-q"]);
        new_plan(&person, "p");
        let write = |writer: usize| {
            let round = |round| {
                let text = format!("w{writer} r{round}");
                person.planx(&["comment", "p", "v1", "-m", &text]).ok();
                (revise(&person, "p", &text)["version"].to_string(), text)
            };
            (0..rounds).map(round).collect::<Vec<_>>()
        };
        let written = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !done.load(Ordering::SeqCst) {
                    person.run("git", &["gc", "-q"]);
                }
            });
            let writers: Vec<_> = (0..32).map(|writer| scope.spawn(move || write(writer))).collect();
            let written: Vec<_> = writers.into_iter().map(|writer| writer.join()).collect();
            done.store(true, Ordering::SeqCst);
            written
        });
        let written: Vec<_> = written.into_iter().flat_map(Result::unwrap).collect();
        written
            .iter()
            .for_each(|(version, text)| assert_eq!(person.planx(&["show", "p", version]).ok(), plan("p", text)));
        let mut texts: Vec<_> = written.into_iter().map(|(_, text)| text).collect();
        texts.sort();
        assert_eq!(comments(&person, "p"), texts);
        person.git(&["fsck", "--strict"]);
        println!("{format}: {} versions and as many comments, all kept", texts.len());
    }
}

#[test]
fn a_kill_at_any_point_loses_nothing_acknowledged() {
    use std::os::unix::process::CommandExt;
    let ((_, [a, b]), mut dice) = (team(["a", "b"]), dice());
    new_plan(&a, "p");
    a.planx(&["push", "p"]).ok();
    b.planx(&["pull"]).ok();
    let (mut kept, mut killed, mut usual) = (Vec::new(), 0, [Duration::from_millis(20); 3]);
    for turn in 0..100_000 {
        let (kind, text) = (turn % 3, format!("turn {turn}."));
        a.write("next.md", plan("p", &text));
        let comment = ["comment", "p", "first", "-m", &text];
        let args = [&["capture", "next.md", "--plan-id", "p"][..], &comment, &["pull"]][kind];
        if kind == 2 {
            b.planx(&["comment", "p", "first", "-m", &text]).ok();
            b.planx(&["push"]).ok();
        }
        let mut child = a.command("planx", args).process_group(0).spawn().unwrap();
        std::thread::sleep(usual[kind].mul_f64(dice.f64()));
        // Every other time the whole group dies, so that git is also killed in the middle of a fetch.
        if dice.bool() {
            a.run("sh", &["-c", &format!("kill -9 -{}", child.id())]);
        }
        _ = child.kill();
        if !child.wait().unwrap().success() {
            killed += 1;
            let started = Instant::now();
            a.planx(args).ok();
            usual[kind] = started.elapsed().min(usual[kind] * 2);
        }
        kept.push(text);
        if killed == sized(30, 1000) {
            break;
        }
    }
    a.git(&["fsck", "--strict"]);
    a.planx(&["doctor"]).ok();
    let (history, said) = (a.git(&["log", "-p", "refs/planx/p"]), comments(&a, "p"));
    assert!(kept.iter().all(|text| history.contains(&format!("+{text}\n")) || said.contains(text)));
    println!("{killed} kills in {} commands, nothing lost", kept.len());
}

/// Writes an event as a clone whose clock is wrong would.
fn record_with_skew(person: &Sandbox, id: &str, action: planx::plan::Action, hours: i64) -> String {
    let store = planx::store::Store { repo: planx::git::Repo::open(&person.dir).unwrap() };
    let (plan, by) =
        (store.load(&store.resolve(id).unwrap()).unwrap(), planx::plan::Actor { author: "x <x>".into(), agent: None });
    let mut noted = planx::plan::VersionEvent::new(plan.latest().commit, by, action);
    noted.event.time += jiff::SignedDuration::from_hours(hours);
    store.append(&plan.id, &[noted.clone()]).unwrap();
    noted.event.id
}

#[test]
fn three_clones_with_skewed_clocks_converge() {
    use planx::plan::{Action, Comment};
    let mut dice = dice();
    for _ in 0..sized(1, 20) {
        let (_, clones) = team(["a", "b", "c"]);
        ["p", "q"].iter().for_each(|id| clones.iter().for_each(|person| new_plan(person, id)));
        let (mut versions, mut said) = (Vec::new(), Vec::new());
        for step in 0..sized(50, 150) {
            let (who, id) = (dice.usize(..3), ["p", "q"][dice.usize(..2)]);
            let (person, hours, text) = (&clones[who], [-9000, 0, 9000][who], format!("step {step}."));
            match (dice.usize(..7), dice.choice(&said).filter(|(other, _)| *other == id).cloned()) {
                (0, _) => versions.push((id, revise(person, id, &text)["commit"].clone())),
                (1, _) => said.push((
                    id,
                    record_with_skew(person, id, Action::Comment(Comment { text, ..Comment::default() }), hours),
                )),
                (2, Some((_, to))) => {
                    _ = record_with_skew(
                        person,
                        id,
                        if dice.bool() { Action::resolve(to) } else { Action::Reopen { to } },
                        hours,
                    )
                }
                (3, _) => {
                    _ = record_with_skew(
                        person,
                        id,
                        if dice.bool() { Action::Archive } else { Action::Unarchive },
                        hours,
                    )
                }
                (4 | 5, _) => _ = person.planx(&["push", id]).ok(),
                _ => _ = person.planx(&["pull"]).ok(),
            }
        }
        clones.iter().for_each(|person| _ = person.planx(&["push", "--all"]).ok());
        clones.iter().for_each(|person| _ = person.planx(&["pull"]).ok());
        for id in ["p", "q"] {
            let states =
                clones.each_ref().map(|person| [person.json(&["log", id]), person.json(&["revise", id, "latest"])]);
            assert!(states[0] == states[1] && states[1] == states[2]);
            let (log, threads) = (column(&states[0][0], "commit"), column(&states[0][1]["comments"], "id"));
            assert!(
                versions.iter().filter(|(of, _)| *of == id).all(|(_, commit)| log.iter().any(|known| commit == known))
            );
            assert_eq!(threads.len(), said.iter().filter(|(of, _)| *of == id).count());
        }
        let standing = clones.each_ref().map(|person| column(&person.json(&["list", "--archived"]), "state"));
        assert!(standing[0] == standing[1] && standing[1] == standing[2]);
    }
}
